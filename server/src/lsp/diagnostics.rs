//! Diagnostics, pushed after a change or pulled by the client.

use std::time::Duration;

use mir_db::{Cancel, Severity};
use mir_ide::Wanted;
use tower_lsp::lsp_types::*;

use super::plain_text::with_quotes;
use super::session::Server;
use super::snapshot::Snapshot;
use super::worker::on_worker;

/// The wait after a keystroke, in which the hints for the screen have the cores to themselves.
const AFTER_EDIT: Duration = Duration::from_millis(30);
/// The same wait after opening a large file, for each of its megabytes.
const PER_MEGABYTE: Duration = Duration::from_millis(5);

impl Server {
    /// Publishes the file's diagnostics, unless it changes again first.
    pub(super) fn check_soon(&self, uri: &Url, is_edit: bool) {
        let session = self.session();
        if session.capabilities.pulls_diagnostics {
            return;
        }
        let Some(file) = session.files.get(uri) else { return };
        let wait = if is_edit { AFTER_EDIT } else { PER_MEGABYTE * (file.len() >> 20) as u32 };
        let server = self.clone();
        let uri = uri.clone();
        let mut changes = file.watch();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = changes.changed() => {}
                () = server.publish(uri, wait) => {}
            }
        });
    }

    async fn publish(&self, uri: Url, wait: Duration) {
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        let Some((snapshot, _)) = self.session().snapshot(&uri) else { return };
        let version = snapshot.version;
        if let Ok(diagnostics) = on_worker(move |cancel| compute(&snapshot, cancel)).await {
            self.client.publish_diagnostics(uri, diagnostics, Some(version)).await;
        }
    }
}

pub(super) fn compute(snapshot: &Snapshot, cancel: &Cancel) -> Vec<Diagnostic> {
    let document = &snapshot.document;
    let functions = document.work_order(&Vec::from_iter(0..document.function_count()));
    crate::cores::sweep(document, &functions, |document, function| {
        _ = cancel.run(|| mir_ide::prepare_diagnostics(document, function, Wanted::ALL));
    });
    let diagnostics = mir_ide::diagnostics(document, snapshot.settings.diagnostics.limit);
    diagnostics.into_iter().map(|found| convert(snapshot, found)).collect()
}

fn convert(snapshot: &Snapshot, found: mir_db::Diagnostic) -> Diagnostic {
    let related = found.related.into_iter().map(|related| DiagnosticRelatedInformation {
        location: snapshot.location(related.range),
        message: with_quotes(related.message),
    });
    Diagnostic {
        range: snapshot.text.range(found.range),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Information => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(found.code.to_owned())),
        code_description: snapshot
            .capabilities
            .links_codes
            .then(|| super::manual::page(found.code))
            .flatten()
            .map(|href| CodeDescription { href }),
        source: Some("mir-lsp".to_owned()),
        message: with_quotes(found.message),
        related_information: Some(related.collect::<Vec<_>>())
            .filter(|related| snapshot.capabilities.related_information && !related.is_empty()),
        tags: (found.is_faded && snapshot.capabilities.fades).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
