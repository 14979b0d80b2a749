//! The earlier texts that a file's cost deltas can be measured from, and the commands that choose among them.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use mir_analysis::{Baseline, Document, Options};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, Url};

use super::session::Server;
use super::trust::Trust;
use super::uris::{self, original};
use crate::programs;
use crate::settings::BaselineKind;

/// Its arguments are a file's URI and a value of the setting `cost.baseline`, or `null` to follow the setting again.
pub(super) const SET_BASELINE: &str = "mir-lsp.setBaseline";
/// Its argument is a file's URI.
pub(super) const PIN_BASELINE: &str = "mir-lsp.pinBaseline";

/// A commit moves `HEAD` without telling us, so a copy older than this is read again when it is next used.
const HEAD_LIFETIME: Duration = Duration::from_secs(5);
const GIT_TIME_LIMIT: Duration = Duration::from_secs(30);

/// The documents share their unchanged chunks with the current one.
pub(super) struct Baselines {
    /// Chosen by command, for this file alone.
    chosen: Option<BaselineKind>,
    opened: Arc<Document>,
    saved: Arc<Document>,
    pinned: Option<Arc<Document>>,
    /// Missing until it has been read; otherwise the file in `HEAD`, or why there is none.
    head: Option<std::result::Result<Arc<Document>, String>>,
    head_requested: Option<Instant>,
}

impl Baselines {
    pub(super) fn new(document: &Document) -> Self {
        let opened = Arc::new(document.clone());
        Self { chosen: None, saved: opened.clone(), opened, pinned: None, head: None, head_requested: None }
    }

    pub(super) fn kind(&self, setting: BaselineKind) -> BaselineKind {
        self.chosen.unwrap_or(setting)
    }

    pub(super) fn current(&self, setting: BaselineKind, is_dump: bool) -> Baseline {
        let (name, document) = match (self.kind(setting), &self.pinned, &self.head) {
            (BaselineKind::Checks, ..) => return Baseline::Checks,
            (BaselineKind::Auto, ..) if is_dump => return Baseline::PreviousPass,
            (BaselineKind::Saved, ..) => ("since saved", &self.saved),
            (BaselineKind::Pinned, Some(pinned), _) => ("since pinned", pinned),
            (BaselineKind::Auto | BaselineKind::Opened | BaselineKind::Pinned, ..) => ("since opened", &self.opened),
            (BaselineKind::Head, _, Some(Ok(head))) => ("since HEAD", head),
            (BaselineKind::Head | BaselineKind::PreviousPass, ..) => return Baseline::PreviousPass,
        };
        Baseline::Text { name, document: document.clone() }
    }

    pub(super) fn save(&mut self, document: Document) {
        (self.saved, self.head_requested) = (Arc::new(document), None);
    }

    pub(super) fn set_options(&mut self, options: &Arc<Options>) {
        let optional = self.pinned.iter_mut().chain(self.head.iter_mut().flatten());
        for document in [&mut self.opened, &mut self.saved].into_iter().chain(optional) {
            Arc::make_mut(document).set_options(options.clone());
        }
    }
}

impl Server {
    pub(super) async fn run_command(&self, params: ExecuteCommandParams) -> Result<()> {
        let argument = |index: usize| params.arguments.get(index).cloned().unwrap_or(Value::Null);
        let invalid = |error| Error::invalid_params(format!("{}: {error}", params.command));
        if ![SET_BASELINE, PIN_BASELINE].contains(&params.command.as_str()) {
            return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
        }
        let uri: Url = serde_json::from_value(argument(0)).map_err(invalid)?;
        {
            let mut session = self.session();
            let file = session
                .files
                .get_mut(&uri)
                .ok_or_else(|| Error::invalid_params(format!("{} is not open", original(&uri))))?;
            if params.command == PIN_BASELINE {
                file.baselines.pinned = Some(Arc::new(file.document().clone()));
                file.baselines.chosen = Some(BaselineKind::Pinned);
            } else {
                file.baselines.chosen = serde_json::from_value(argument(1)).map_err(invalid)?;
                (file.baselines.head, file.baselines.head_requested) = (None, None);
            }
        }
        self.clone().update_head(uri.clone()).await;
        self.refresh(&[uri]);
        Ok(())
    }

    /// Reads the file from git's `HEAD` if that is its baseline and our copy is old.
    pub(super) async fn update_head(self, uri: Url) {
        {
            let mut session = self.session();
            let setting = session.settings.cost.baseline;
            let Some(baselines) = session.files.get_mut(&uri).map(|file| &mut file.baselines) else { return };
            let is_fresh = baselines.head_requested.is_some_and(|time| time.elapsed() < HEAD_LIFETIME);
            if baselines.kind(setting) != BaselineKind::Head || is_fresh {
                return;
            }
            baselines.head_requested = Some(Instant::now());
        }
        let (file, trust) = (uri.clone(), self.session().trust);
        let Ok(text) = tokio::task::spawn_blocking(move || read_head(&file, trust)).await else { return };
        let text = text.map_err(|error| format!("no cost deltas against HEAD for {}: {error:#}", original(&uri)));
        {
            let mut session = self.session();
            let options = session.options.clone();
            let Some(head) = session.files.get_mut(&uri).map(|file| &mut file.baselines.head) else { return };
            if head.as_ref().is_some_and(|old| old.clone().map(|document| document.text()) == text) {
                return;
            }
            *head = Some(text.clone().map(|text| Arc::new(Document::new(text, options))));
        }
        self.warn(text.err());
        self.refresh(&[uri]);
    }
}

fn read_head(uri: &Url, trust: Trust) -> anyhow::Result<String> {
    ensure!(trust != Trust::Refused, "git is not run in an untrusted workspace");
    let path = uris::path(uri)?;
    let (folder, name) = path.parent().zip(path.file_name()).context("it is not a file on disk")?;
    let mut object = std::ffi::OsString::from("HEAD:./");
    object.push(name);
    // Unlike `git show`, this runs none of the repository's filters. A partial clone must not fetch for it either.
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1").args(["cat-file", "blob"]).arg(object);
    let done = programs::run(&mut git, "", GIT_TIME_LIMIT)?;
    ensure!(done.status.success(), "{}", done.stderr.trim().trim_start_matches("fatal: "));
    ensure!(done.stdout.len() <= Document::MAX_LEN, "it is too large");
    Ok(done.stdout)
}
