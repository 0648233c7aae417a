//! Which values of a column mean that the event happened.

use crate::data::{Labels, text};

const EVENTS: [&str; 11] = ["1", "true", "t", "yes", "y", "dead", "deceased", "died", "death", "event", "relapse"];
const NO_EVENTS: [&str; 9] = ["0", "false", "f", "no", "n", "alive", "living", "censored", "censor"];
/// Under a heading with one of these, a 1 or a yes may mean either.
const UNCLEAR_HEADINGS: [&str; 4] = ["cens", "alive", "living", "survived"];

fn meaning(label: &str, heading: &str) -> Option<bool> {
    // cBioPortal writes 1:DECEASED.
    let word = label.split(':').next().unwrap_or_default().to_lowercase();
    let is_flag = EVENTS[..5].contains(&&*word) || NO_EVENTS[..5].contains(&&*word);
    let is_unclear =
        is_flag && !label.contains(':') && UNCLEAR_HEADINGS.iter().any(|part| heading.to_lowercase().contains(part));
    let is_event = EVENTS.contains(&&*word);
    (!is_unclear && (is_event || NO_EVENTS.contains(&&*word))).then_some(is_event)
}

/// For each of the labels. Under a `chosen` one, all the others are no event.
pub fn recognise(labels: &Labels, heading: &str, chosen: Option<&str>) -> Result<Vec<bool>, String> {
    let (names, heading_shown) = (labels.names(), text::excerpt(heading));
    let values = text::some_of(names, 8);
    match chosen {
        Some(chosen) if names.iter().any(|name| name == chosen) => {
            Ok(names.iter().map(|name| name == chosen).collect())
        }
        Some(chosen) => {
            Err(format!("{heading_shown} has no value \"{}\". Its values are: {values}.", text::excerpt(chosen)))
        }
        None => (names.iter().map(|name| meaning(name, heading)).collect::<Option<_>>()).ok_or_else(|| {
            format!("it is unclear which value of {heading_shown} is the event. Choose one of: {values}.")
        }),
    }
}
