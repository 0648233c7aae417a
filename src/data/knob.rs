//! A numeric setting, described once for the page's form, the command's options and the checks.

/// One field of the settings `S`.
pub struct Knob<S, Scope> {
    /// The field's name. With hyphens, it is the command's option.
    pub name: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    pub least: f64,
    pub most: f64,
    pub whole: bool,
    /// Whether it may be left empty.
    pub optional: bool,
    /// The methods or the step that it belongs to.
    pub scope: Scope,
    pub(crate) read: fn(&S) -> Option<f64>,
    pub(crate) store: fn(&mut S, Option<f64>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{title} must be a {}number from {least} to {most}.", if *.whole { "whole " } else { "" })]
pub struct OutOfRange {
    title: &'static str,
    least: f64,
    most: f64,
    whole: bool,
}

impl<S, Scope> Knob<S, Scope> {
    pub fn get(&self, settings: &S) -> Option<f64> {
        (self.read)(settings)
    }

    pub fn set(&self, settings: &mut S, value: Option<f64>) -> Result<(), OutOfRange> {
        self.check(value).map(|()| (self.store)(settings, value))
    }

    pub fn check(&self, value: Option<f64>) -> Result<(), OutOfRange> {
        let Self { title, least, most, whole, optional, .. } = *self;
        let fits = value.map_or(optional, |value| (least..=most).contains(&value) && (!whole || value.fract() == 0.0));
        fits.then_some(()).ok_or(OutOfRange { title, least, most, whole })
    }
}

/// The type of a numeric field.
pub(crate) trait Number: Sized {
    const WHOLE: bool;
    const OPTIONAL: bool = false;

    fn widen(self) -> Option<f64>;
    fn narrow(value: Option<f64>) -> Self;
}

macro_rules! numbers {
    ($($kind:ty: $whole:literal),*) => {$(
        impl Number for $kind {
            const WHOLE: bool = $whole;

            fn widen(self) -> Option<f64> {
                Some(self as f64)
            }

            fn narrow(value: Option<f64>) -> Self {
                value.unwrap_or_default() as Self
            }
        }
    )*};
}

numbers!(f64: false, usize: true, u32: true);

impl Number for Option<f64> {
    const WHOLE: bool = false;
    const OPTIONAL: bool = true;

    fn widen(self) -> Self {
        self
    }

    fn narrow(value: Self) -> Self {
        value
    }
}

/// A list of knobs. Each is written `field: type, range, scope, title, help;`.
macro_rules! knobs {
    ($($field:ident: $kind:ty, $least:literal..=$most:literal, $scope:expr, $title:literal, $help:literal;)*) => {
        &[$($crate::data::Knob {
            name: stringify!($field),
            title: $title,
            help: $help,
            least: $least as f64,
            most: $most as f64,
            whole: <$kind as $crate::data::Number>::WHOLE,
            optional: <$kind as $crate::data::Number>::OPTIONAL,
            scope: $scope,
            read: |settings| $crate::data::Number::widen(settings.$field),
            store: |settings, value| settings.$field = $crate::data::Number::narrow(value),
        }),*]
    };
}
pub(crate) use knobs;
