//! Reads a user's file as text, and writes one.

use std::borrow::Cow;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::ensure;
use mir_db::{ByteString, Document};

/// Progress is reported after each piece of this many bytes.
const PIECE: u64 = 16 << 20;
const MAPPED_SIZES: RangeInclusive<u64> = 4 << 20..=Document::MAX_LEN as u64;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The text, and whether it is the file's own bytes. `progress` is told the percentage that has been read.
pub(crate) fn read_text(path: &Path, progress: impl Fn(u32)) -> anyhow::Result<(String, bool)> {
    let limit = Document::MAX_LEN as u64;
    let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
    let (mut input, size): (Box<dyn Read>, _) = match is_stdin(path) {
        true => (Box::new(std::io::stdin()), 0),
        false => (Box::new(std::fs::File::open(path)?), std::fs::metadata(path)?.len()),
    };
    ensure!(size <= limit, too_large());
    let mut bytes = Vec::with_capacity(size as usize);
    while input.by_ref().take(PIECE).read_to_end(&mut bytes)? > 0 {
        let read = bytes.len() as u64;
        ensure!(read <= limit, too_large());
        progress((100 * read / size.max(read)) as u32);
    }
    if let Cow::Owned(converted) = encoding_rs::UTF_8.decode(&bytes).0 {
        ensure!(converted.len() as u64 <= limit, too_large());
        return Ok((converted, false));
    }
    Ok((String::from_utf8(bytes)?, true))
}

/// The text of a large file in UTF-8, without a copy. It is only for a command, which is over long before a server would
/// be: as with LLVM's own tools, the process ends if the file is cut short meanwhile.
#[expect(unsafe_code, reason = "reading a dump would take a sixth of the time for checking it")]
pub(crate) fn map_text(path: &Path) -> Option<ByteString> {
    // Windows cannot replace a file that is mapped.
    let is_wanted = |it: std::fs::Metadata| cfg!(unix) && it.is_file() && MAPPED_SIZES.contains(&it.len());
    let file = (!is_stdin(path) && path.metadata().is_ok_and(is_wanted)).then(|| std::fs::File::open(path))?.ok()?;
    // SAFETY: nothing here writes into a file; `write_whole` puts a new one in its place.
    let mapping = unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok()?;
    ByteString::try_from(bytes::Bytes::from_owner(mapping)).ok()
}

/// A reader sees all of the old text or all of the new. A device or a pipe is just written to.
pub(crate) fn write_whole(path: &Path, text: &str) -> anyhow::Result<()> {
    let path = std::path::absolute(dunce::canonicalize(path).as_deref().unwrap_or(path))?;
    let Some(old) = path.metadata().ok().filter(|it| it.is_file() && !it.permissions().readonly()) else {
        return Ok(std::fs::write(path, text)?);
    };
    let _exists = crate::interruption::defer();
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    std::fs::write(&file, text)?;
    file.as_file().set_permissions(old.permissions())?;
    file.persist(path).map(drop).map_err(|failure| failure.error.into())
}
