//! Text from a loaded file.

use std::borrow::Cow;

/// Text from a loaded file, which may name someone. It has no `Display`: the way to show it is a `Redactor`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UserText<'a>(Cow<'a, str>);

impl UserText<'_> {
    /// For parsing and for rules. Clippy refuses this call in `view` and `export`.
    pub fn as_written(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_owned(self) -> UserText<'static> {
        UserText(self.0.into_owned().into())
    }
}

impl<'a> From<&'a str> for UserText<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl From<String> for UserText<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}
