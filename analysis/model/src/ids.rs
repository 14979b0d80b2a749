//! Typed 32-bit ids, and side tables indexed by them.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A position in a table.
pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares id types. An `Option` of one is still 32 bits wide.
#[macro_export]
macro_rules! id {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $crate::ids::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), $crate::ids::Id::index(*self))
            }
        }
    )*};
}
pub use crate::id;

id! {
    /// A block's position in its function, which is not the number after `bb.`.
    BlockId,
    /// An instruction's position in its function, in text order.
    InstrId
}

/// The ids at the positions of `range`.
pub fn ids<I: Id>(
    range: std::ops::Range<usize>,
) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I> {
    range.map(I::new)
}

pub fn positions<I: Id>(ids: &[I]) -> Vec<usize> {
    ids.iter().map(|id| id.index()).collect()
}

/// The items for `id`, in a table that is sorted by `key`.
pub fn items_of<I: Ord, T>(sorted: &[T], id: I, key: impl Fn(&T) -> I) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < id)..];
    &rest[..rest.partition_point(|item| key(item) == id)]
}

/// A vector indexed by one kind of id.
#[derive(Clone, Debug, PartialEq)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<fn(I)>);

impl<I: Id, T> IdVec<I, T> {
    pub fn filled(len: usize, value: T) -> Self
    where
        T: Clone,
    {
        vec![value; len].into()
    }

    pub fn push(&mut self, value: T) -> I {
        self.0.push(value);
        I::new(self.0.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, T> {
        ids(0..self.0.len())
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.ids().zip(&self.0)
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<I, T> From<Vec<T>> for IdVec<I, T> {
    fn from(items: Vec<T>) -> Self {
        Self(items, PhantomData)
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<It: IntoIterator<Item = T>>(items: It) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// Distinct values, each with an id.
#[derive(Debug)]
pub struct Interned<I, T>(IndexSet<T, FxBuildHasher>, PhantomData<fn(I)>);

impl<I: Id, T: Eq + Hash> Interned<I, T> {
    pub(crate) fn add(&mut self, value: T) -> I {
        I::new(self.0.insert_full(value).0)
    }

    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get_index(id.index())
    }
}

impl<I, T> Default for Interned<I, T> {
    fn default() -> Self {
        Self(IndexSet::default(), PhantomData)
    }
}

impl<I: Id, T> Index<I> for Interned<I, T> {
    type Output = T;
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

/// A list per id, all in one allocation.
#[derive(Clone, Debug)]
pub struct Lists<I, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<fn(I)>,
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// Groups `pairs` under `len` ids. Each list keeps the order of its pairs.
    pub fn group(len: usize, pairs: &[(I, T)]) -> Self {
        let mut starts = vec![0; len + 2];
        for (id, _) in pairs {
            starts[id.index() + 2] += 1;
        }
        for i in 2..starts.len() {
            starts[i] += starts[i - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(id, item) in pairs {
            let next = &mut starts[id.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items, key: PhantomData }
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];
    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}
