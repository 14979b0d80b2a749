//! The descriptions at hand, built in or the user's, and the subtargets made from them.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::schema::Text;
use super::{DescriptionError, Sample, Subtarget, Target};

macro_rules! embed {
    ($($arch:literal)*) => { [$(include_bytes!(concat!("../../targets/", $arch, ".mirtarget"))),*] };
}

pub(super) static GENERIC: &[u8] = include_bytes!("../../targets/generic.mirtarget");

/// The most used come first, which is the order in which a target is inferred.
pub(super) static EMBEDDED: &[&[u8]] = &embed! {
    "x86" "aarch64" "riscv" "arm" "amdgcn" "ppc" "mips" "s390" "wasm" "hexagon" "loongarch" "nvvm" "bpf" "sparc" "avr"
    "spv" "r600" "msp430" "m68k" "ve" "xtensa" "lanai" "xcore"
};

static BUILT_IN: LazyLock<Vec<Target>> =
    LazyLock::new(|| EMBEDDED.iter().map(|bytes| Target::embedded(bytes)).collect());

/// Typing in a `RUN:` line makes a new subtarget per keystroke, so the cache starts again at this size.
const MAX_CACHED_SUBTARGETS: usize = 256;

/// The built-in descriptions, and the user's, which win for their architectures. Clones share one cache.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    user: Vec<&'static Target>,
    /// By triple, CPU, tune CPU and features.
    subtargets: Arc<Mutex<FxHashMap<[String; 4], Arc<Subtarget>>>>,
}

impl Targets {
    /// Adds the description in `bytes`, the content of a file that the extractor wrote. It stays in memory for good,
    /// but only once, however often the same bytes are added.
    pub fn add(&mut self, bytes: Vec<u8>) -> Result<&'static Target, DescriptionError> {
        static LOADED: Mutex<Vec<&'static Target>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let target = match loaded.iter().find(|target| target.bytes() == bytes) {
            Some(&target) => target,
            None => {
                let target: &Target = Box::leak(Box::new(Target::load(bytes)?));
                loaded.push(target);
                target
            }
        };
        self.user.insert(0, target);
        self.subtargets = Arc::default();
        Ok(target)
    }

    /// Every target's description: the user's, then the built-in ones.
    pub fn iter(&self) -> impl Iterator<Item = &'static Target> {
        self.user.iter().copied().filter(|target| !target.is_generic()).chain(BUILT_IN.as_slice())
    }

    /// The target of a triple, in any of LLVM's spellings. The architecture alone will do.
    pub fn for_triple(&self, triple: &str) -> Option<&'static Target> {
        self.iter().find(|target| super::triple::nearest(target, triple).is_some())
    }

    /// The name and the title of each machine pass, from the user's LLVM if that is described.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone + use<> {
        let described = self.user.iter().copied().find(|target| target.is_generic());
        described.unwrap_or_else(Target::unknown).passes().filter_map(|entry| entry.split_once('='))
    }

    /// What `-passes` calls the pass that the new pass manager's banners call `class`.
    pub fn pass_of_class(&self, class: &str) -> Option<&'static str> {
        let described = self.user.iter().copied().filter(|target| target.is_generic());
        let mut entries = described.chain([Target::unknown()]).flat_map(Target::pass_classes);
        entries.find_map(|entry| entry.strip_prefix(class)?.strip_prefix('='))
    }

    /// The plainest triple of the most used target.
    pub fn usual_triple(&self) -> &'static str {
        BUILT_IN[0].text(Text::Triples).iter().next().unwrap_or_default()
    }

    /// The triple for a value of `llc -march`, such as `x86_64--` for `x86-64`.
    pub fn triple_for_march(&self, march: &str) -> Option<&'static str> {
        self.iter().find_map(|target| target.text(Text::Marches).value(march))
    }

    /// A triple whose target has the names of `sample`. Duplicates and generic names are ignored. `None` if no name is
    /// left, or no target has most of them.
    pub fn infer(&self, sample: &Sample<'_>) -> Option<&'static str> {
        super::infer::infer(self.iter(), sample)
    }

    /// The same, if `sample` is clearly not code for `triple`.
    pub fn infer_other(&self, triple: &str, sample: &Sample<'_>) -> Option<&'static str> {
        if !sample.contradicts(self.for_triple(triple).unwrap_or_else(Target::unknown)) {
            return None;
        }
        self.infer(sample).filter(|other| self.for_triple(other).is_some_and(|target| sample.confirms(target)))
    }

    /// The subtarget for a triple, `-mcpu`, `tune-cpu` and a feature string such as `+avx2,-bmi`, where later flags
    /// win and unknown ones are ignored. An unknown triple gives one on [`Target::unknown`].
    pub fn subtarget(&self, triple: &str, cpu: Option<&str>, tune: Option<&str>, features: &str) -> Arc<Subtarget> {
        let (cpu, tune) = (cpu.unwrap_or_default(), tune.unwrap_or_default());
        let mut cache = self.subtargets.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.len() > MAX_CACHED_SUBTARGETS {
            cache.clear();
        }
        let subtarget = cache.entry([triple, cpu, tune, features].map(str::to_owned)).or_insert_with(|| {
            let target = self.for_triple(triple).unwrap_or_else(Target::unknown);
            Arc::new(Subtarget::new(target, triple, cpu, tune, features))
        });
        Arc::clone(subtarget)
    }
}

impl PartialEq for Targets {
    fn eq(&self, other: &Self) -> bool {
        self.user == other.user
    }
}
