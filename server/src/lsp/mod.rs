//! The language server.

pub(crate) fn serve(_settings: crate::settings::Settings) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("the server is not built")
}
