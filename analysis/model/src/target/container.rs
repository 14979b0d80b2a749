//! The file around a description's sections: its header, its directory and their compression.

use std::fmt;
use std::ops::Range;

use flate2::{Decompress, FlushDecompress, Status};

use super::tables::{Names, Rows};

const MAGIC: &[u8; 8] = b"MIRTARGT";
const FORMAT_VERSION: u32 = 1;
/// Far above any real section, and keeps a damaged length from exhausting memory.
const MAX_SECTION_BYTES: usize = 64 << 20;

/// Why a file cannot serve as a target description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DescriptionError {
    NotADescription,
    /// The file's format version, which this program does not read.
    Version(u32),
    Truncated,
    /// The file goes on after its last section.
    Directory,
    Corrupt {
        section: &'static str,
        reason: &'static str,
    },
}

impl fmt::Display for DescriptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotADescription => write!(f, "not a target description; make one with the extractor"),
            Self::Version(version) => write!(
                f,
                "the description has format version {version}, but this mir-lsp reads version {FORMAT_VERSION}; \
                 use the extractor and the mir-lsp of one release"
            ),
            Self::Truncated => write!(f, "the description is cut short"),
            Self::Directory => write!(f, "the description is damaged: bytes follow its last section"),
            Self::Corrupt { section, reason } => {
                write!(f, "section `{section}` of the description is damaged: {reason}")
            }
        }
    }
}

/// A description whose sections are still compressed.
#[derive(Default)]
pub(super) struct Container {
    bytes: std::borrow::Cow<'static, [u8]>,
    sections: Vec<Section>,
}

struct Section {
    name: Range<usize>,
    inflated_len: usize,
    data: Range<usize>,
}

impl Container {
    /// Reads the header and finds the sections.
    pub(super) fn open(bytes: std::borrow::Cow<'static, [u8]>) -> Result<Self, DescriptionError> {
        if !bytes.starts_with(MAGIC) {
            return Err(DescriptionError::NotADescription);
        }
        let mut reader = Reader { bytes: &bytes, position: MAGIC.len() };
        let version = reader.word()?;
        if version != FORMAT_VERSION {
            return Err(DescriptionError::Version(version));
        }
        let mut sections = Vec::new();
        for _ in 0..reader.word()? {
            let name = reader.blob()?;
            sections.push(Section { name, inflated_len: reader.word()? as usize, data: reader.blob()? });
        }
        if reader.position < bytes.len() {
            return Err(DescriptionError::Directory);
        }
        Ok(Self { bytes, sections })
    }

    /// The names have no checksum, and a section with an unknown name is ignored. So this looks for a name that is
    /// taken twice, or that is one byte away from a `known` one that is missing.
    pub(super) fn check_names(&self, known: impl Iterator<Item = &'static str>) -> Result<(), DescriptionError> {
        let names = || self.sections.iter().map(|section| &self.bytes[section.name.clone()]);
        for section in known {
            let differences = |name: &[u8]| {
                (name.len() == section.len())
                    .then(|| name.iter().zip(section.bytes()).filter(|&(&a, b)| a != b).count())
            };
            let count = |wanted| names().filter(|name| differences(name) == Some(wanted)).count();
            if count(0) > 1 || (count(0) == 0 && count(1) > 0) {
                return Err(DescriptionError::Corrupt { section, reason: "its name is garbled or taken twice" });
            }
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A section of names; empty if it is missing.
    pub(super) fn names(&self, name: &'static str) -> Result<Names, DescriptionError> {
        self.inflate(name)
            .and_then(|bytes| bytes.map_or(Ok(Names::default()), Names::decode))
            .map_err(|reason| DescriptionError::Corrupt { section: name, reason })
    }

    /// A section of rows; empty if it is missing.
    pub(super) fn rows(&self, name: &'static str) -> Result<Rows, DescriptionError> {
        self.inflate(name)
            .and_then(|words| words.map_or(Ok(Rows::default()), Rows::decode))
            .map_err(|reason| DescriptionError::Corrupt { section: name, reason })
    }

    fn inflate<T: bytemuck::Pod>(&self, name: &str) -> Result<Option<Vec<T>>, &'static str> {
        let Some(section) = self.sections.iter().find(|section| self.bytes[section.name.clone()] == *name.as_bytes())
        else {
            return Ok(None);
        };
        if section.inflated_len > MAX_SECTION_BYTES {
            return Err("it is too large");
        }
        let mut items = vec![T::zeroed(); section.inflated_len / size_of::<T>()];
        let mut zlib = Decompress::new(true);
        let data = &self.bytes[section.data.clone()];
        match zlib.decompress(data, bytemuck::cast_slice_mut(&mut items), FlushDecompress::Finish) {
            Ok(Status::StreamEnd) if zlib.total_out() == section.inflated_len as u64 => Ok(Some(items)),
            _ => Err("it does not decompress"),
        }
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Reader<'_> {
    fn word(&mut self) -> Result<u32, DescriptionError> {
        let word = self.bytes[self.position..].first_chunk().ok_or(DescriptionError::Truncated)?;
        self.position += word.len();
        Ok(u32::from_le_bytes(*word))
    }

    /// Passes over a length and that many bytes.
    fn blob(&mut self) -> Result<Range<usize>, DescriptionError> {
        let len = self.word()? as usize;
        if len > self.bytes.len() - self.position {
            return Err(DescriptionError::Truncated);
        }
        self.position += len;
        Ok(self.position - len..self.position)
    }
}
