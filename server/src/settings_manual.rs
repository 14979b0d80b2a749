//! Generates the manifest and the manual of the settings.
