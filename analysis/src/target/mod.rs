//! Target descriptions.
