//! The baselines that lie outside the editor: the file on disk, and in git's `HEAD`. Nobody tells us when they change,
//! so the files that would show it are looked at every second, and git runs only when one of them has changed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use mir_db::Document;
use tower_lsp::lsp_types::Url;

use super::session::Server;
use super::trust::Trust;
use super::uris;
use crate::files::read_text;
use crate::programs;
use crate::settings::BaselineKind;

const INTERVAL: Duration = Duration::from_secs(1);
const GIT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// A commit, a checkout or a reset writes at least one of these.
const GIT_SIGNS: [&str; 4] = ["HEAD", "logs/HEAD", "index", "reftable/tables.list"];
/// They would make git look elsewhere than in the file's own repository. A hook or a merge tool inherits them.
const GIT_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];

pub(super) struct Stored {
    pub(super) kind: BaselineKind,
    /// `None` if it cannot be read.
    pub(super) document: Option<Arc<Document>>,
    signs: Vec<Sign>,
}

/// A file, with its size and time just before the baseline was read.
#[derive(Clone, PartialEq)]
struct Sign(PathBuf, Option<(u64, SystemTime)>);

impl Sign {
    fn of(path: PathBuf) -> Self {
        let state = path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok();
        Self(path, state)
    }
}

impl Server {
    pub(super) async fn watch_stored(self) {
        loop {
            tokio::time::sleep(INTERVAL).await;
            let open: Vec<_> = self.session().files.keys().cloned().collect();
            for uri in open {
                self.clone().update_stored(uri).await;
            }
        }
    }

    /// Reads the file's baseline, if it is such a one and may have changed.
    pub(super) async fn update_stored(self, uri: Url) -> Option<()> {
        let path = uris::path(&uri).ok()?;
        let (kind, known, trust, options) = {
            let session = self.session();
            let baselines = &session.files.get(&uri)?.baselines;
            let kind = Some(baselines.kind(session.settings.cost.baseline));
            let kind = kind.filter(|kind| matches!(kind, BaselineKind::Saved | BaselineKind::Head))?;
            let known =
                baselines.stored.as_ref().filter(|stored| stored.kind == kind).map(|stored| stored.signs.clone());
            (kind, known, session.trust, session.options.clone())
        };
        let read = move || {
            if known.is_some_and(|signs| signs.iter().all(|sign| *sign == Sign::of(sign.0.clone()))) {
                return None;
            }
            let mut signs = vec![Sign::of(path.clone())];
            let text = match kind {
                BaselineKind::Head => read_head(&path, trust, &mut signs),
                _ => read_text(&path, drop).map(|(text, _)| text),
            };
            Some((signs, text.map(|text| Arc::new(Document::new(text, options)))))
        };
        let (signs, document) = tokio::task::spawn_blocking(read).await.ok()??;
        let complaint = if kind == BaselineKind::Head { document.as_ref().err() } else { None };
        let complaint =
            complaint.map(|error| format!("no cost deltas against HEAD for {}: {error:#}", uris::original(&uri)));
        let stored = Stored { kind, document: document.ok(), signs };
        let earlier = self.session().files.get_mut(&uri)?.baselines.stored.replace(stored);
        if earlier.is_none_or(|it| it.kind != kind || it.document.is_some()) {
            self.warn(complaint);
        }
        self.refresh(&[uri]);
        Some(())
    }
}

/// Git holds a link as the name of its target, so that target is what is looked up.
fn read_head(path: &Path, trust: Trust, signs: &mut Vec<Sign>) -> anyhow::Result<String> {
    ensure!(trust != Trust::Refused, "git is not run in an untrusted workspace");
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (folder, name) = path.parent().zip(path.file_name()).context("it is not a file on disk")?;
    let git = |arguments: &[OsString]| {
        let mut git = Command::new("git");
        GIT_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
        // A partial clone must not fetch for it.
        git.arg("-C").arg(folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
        let done = programs::run(&mut git, "", GIT_TIME_LIMIT)?;
        ensure!(done.status.success(), "{}", done.stderr.trim().trim_start_matches("fatal: "));
        Ok(done.stdout)
    };
    let paths = GIT_SIGNS.iter().flat_map(|sign| ["--git-path", sign]);
    let paths = git(&["rev-parse"].into_iter().chain(paths).map(OsString::from).collect::<Vec<_>>())?;
    signs.extend(paths.lines().map(|sign| Sign::of(folder.join(sign))));
    let mut object = OsString::from("HEAD:./");
    object.push(name);
    // Unlike `git show`, this runs none of the repository's filters.
    let text = git(&["cat-file".into(), "blob".into(), object])?;
    ensure!(text.len() <= Document::MAX_LEN, "it is too large");
    Ok(text)
}
