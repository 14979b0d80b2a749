//! The earlier texts that a file's cost deltas can be measured from, and the commands that choose among them.

use std::sync::Arc;

use mir_db::{Baseline, Document, Options};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, Url};

use super::open_file::OpenFile;
use super::session::Server;
use super::stored::Stored;
use super::uris::{self, original};
use crate::settings::BaselineKind;

/// Its arguments are a file's URI and a value of the setting `cost.baseline`, or `null` to follow the setting again.
pub(super) const SET_BASELINE: &str = "mir-lsp.setBaseline";
/// Its arguments are a file's URI and, optionally, a text to pin in place of the file's own.
pub(super) const PIN_BASELINE: &str = "mir-lsp.pinBaseline";

/// The documents share their unchanged chunks with the current one.
pub(super) struct Baselines {
    /// Chosen by command, for this file alone.
    chosen: Option<BaselineKind>,
    opened: Arc<Document>,
    /// As the editor last saved it. It stands in until the disk has been read, and for what is not on a disk.
    saved: Arc<Document>,
    pinned: Option<Arc<Document>>,
    /// What the file was before it was made again from its source.
    pub(super) last_dump: Option<Arc<Document>>,
    /// The file on disk or in `HEAD`, while that is the baseline.
    pub(super) stored: Option<Stored>,
}

impl Baselines {
    pub(super) fn new(document: &Document) -> Self {
        let opened = Arc::new(document.clone());
        Self { chosen: None, saved: opened.clone(), opened, pinned: None, last_dump: None, stored: None }
    }

    pub(super) fn kind(&self, setting: BaselineKind) -> BaselineKind {
        self.chosen.unwrap_or(setting)
    }

    pub(super) fn current(&self, setting: BaselineKind, is_dump: bool) -> Baseline {
        let stored =
            self.stored.as_ref().filter(|it| it.kind == self.kind(setting)).and_then(|it| it.document.as_ref());
        let (name, document) = match (self.kind(setting), &self.pinned, stored) {
            (BaselineKind::Checks, ..) => return Baseline::Checks,
            (BaselineKind::Auto, ..) if let Some(last) = &self.last_dump => ("since the last dump", last),
            (BaselineKind::Auto, ..) if is_dump => return Baseline::PreviousPass,
            (BaselineKind::Saved, ..) => ("since saved", stored.unwrap_or(&self.saved)),
            (BaselineKind::Pinned, Some(pinned), _) => ("since pinned", pinned),
            (BaselineKind::Auto | BaselineKind::Opened | BaselineKind::Pinned, ..) => ("since opened", &self.opened),
            (BaselineKind::Head, _, Some(head)) => ("since HEAD", head),
            (BaselineKind::Head | BaselineKind::PreviousPass, ..) => return Baseline::PreviousPass,
        };
        Baseline::Text { name, document: document.clone() }
    }

    pub(super) fn save(&mut self, document: Document) {
        self.saved = Arc::new(document);
        self.stored.take_if(|stored| stored.kind == BaselineKind::Saved);
    }

    pub(super) fn set_options(&mut self, options: &Arc<Options>) {
        let optional = self
            .pinned
            .iter_mut()
            .chain(&mut self.last_dump)
            .chain(self.stored.iter_mut().flat_map(|stored| &mut stored.document));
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
                let given: Option<String> = serde_json::from_value(argument(1)).map_err(invalid)?;
                let given = given.filter(|text| text.len() <= Document::MAX_LEN);
                let own = file.document();
                file.baselines.pinned = Some(Arc::new(given.map_or_else(|| own.clone(), |text| own.sibling(text))));
                file.baselines.chosen = Some(BaselineKind::Pinned);
            } else {
                file.baselines.chosen = serde_json::from_value(argument(1)).map_err(invalid)?;
                file.baselines.stored = None;
            }
        }
        let missing = self.session().files.get_mut(&uri).and_then(|file| why_missing(file, &uri));
        self.warn(missing.map(|reason| format!("{}: {reason}", original(&uri))));
        self.clone().update_stored(uri.clone()).await;
        self.refresh(&[uri]);
        Ok(())
    }
}

/// If the baseline that was chosen for `file` does not exist. Git speaks for itself once it is asked.
fn why_missing(file: &mut OpenFile, uri: &Url) -> Option<String> {
    let has_pin = file.baselines.pinned.is_some();
    let chosen = file.baselines.chosen?;
    let document = file.document();
    let has_checks = || (0..document.function_count()).any(|function| !document.check_deltas(function).is_empty());
    Some(match chosen {
        BaselineKind::Head => format!("no cost deltas against HEAD: {}", uris::path(uri).err()?),
        BaselineKind::Pinned if !has_pin => "nothing is pinned, so cost deltas are from the text as opened".into(),
        BaselineKind::Saved if uris::path(uri).is_err() => {
            "it is not on a disk, so cost deltas are from the text as opened until it is saved".into()
        }
        BaselineKind::PreviousPass if !document.is_dump() => "no cost deltas, since only a dump has passes".into(),
        BaselineKind::Checks if !has_checks() => {
            "no cost deltas, since it has no whole checks from update_mir_test_checks.py".into()
        }
        _ => return None,
    })
}
