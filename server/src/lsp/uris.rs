//! Keeps each URI as the client spelt it.
//!
//! lsp-types refuses some URIs and normalises others: `file://` comes back as `file:///`, which to the client is
//! another document. Such a URI is wrapped in one of our own on the way in, and unwrapped on the way out.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

const WRAPPER: &str = "mir-lsp-verbatim:";

/// Wraps the URIs in a message's parameters.
pub(super) fn wrap_all(params: &mut Value) {
    if let Some(document) = params.get_mut("textDocument") {
        convert_in(document, wrap);
    }
    // A command's first argument is a URI or an edit.
    match params.pointer_mut("/arguments/0") {
        Some(Value::String(uri)) => *uri = wrap(uri),
        Some(edit) => convert_in(edit, wrap),
        None => {}
    }
}

/// An outgoing message with its URIs unwrapped.
pub(super) fn unwrap_all(json: String) -> String {
    let Some(Ok(mut message)) = json.contains(WRAPPER).then(|| serde_json::from_str(&json)) else { return json };
    convert_in(&mut message, |uri| Url::parse(uri).map_or_else(|_| uri.to_owned(), |uri| original(&uri).into_owned()));
    message.to_string()
}

/// `uri` as the client spelt it.
pub(super) fn original(uri: &Url) -> Cow<'_, str> {
    let wrapped = if uri.as_str().starts_with(WRAPPER) { uri.query_pairs().next() } else { None };
    wrapped.map_or(uri.as_str().into(), |(_, original)| original)
}

pub(super) fn path(uri: &Url) -> anyhow::Result<PathBuf> {
    let uri = Url::parse(&original(uri)).ok().filter(|uri| uri.scheme() == "file");
    uri.and_then(|uri| uri.to_file_path().ok()).context("it is not a file on disk")
}

fn wrap(uri: &str) -> String {
    let survives = !uri.starts_with(WRAPPER) && Url::parse(uri).is_ok_and(|parsed| parsed.as_str() == uri);
    if survives {
        uri.to_owned()
    } else {
        Url::parse_with_params(WRAPPER, [("uri", uri)]).expect("a valid base").into()
    }
}

fn convert_in(value: &mut Value, convert: fn(&str) -> String) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| convert_in(item, convert)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| match (key.as_str(), member) {
            ("uri", Value::String(uri)) => *uri = convert(uri),
            ("changes", Value::Object(by_uri)) => {
                *by_uri = std::mem::take(by_uri).into_iter().map(|(uri, edits)| (convert(&uri), edits)).collect();
            }
            (_, member) => convert_in(member, convert),
        }),
        _ => {}
    }
}
