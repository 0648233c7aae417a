//! Gene symbols that a spreadsheet made into dates, such as `2-Sep` for SEPT2.

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const GERMAN_MONTHS: [(&str, u32); 4] = [("mrz", 3), ("mär", 3), ("okt", 10), ("dez", 12)];

/// The month and the number of `1-Mar`, `Mar-01`, `01. Mrz` or `2024-03-01`.
fn month_and_number(name: &str) -> Option<(u32, u32)> {
    let name = name.to_lowercase();
    let name = name.strip_suffix(" 00:00:00").unwrap_or(&name);
    let month = |word: &str| {
        MONTHS.into_iter().zip(1..).chain(GERMAN_MONTHS).find(|month| month.0 == word).map(|month| month.1)
    };
    let (month, number) = match Vec::from_iter(name.split(['-', '.', ' ', '/']).filter(|part| !part.is_empty()))[..] {
        [year, month, day] if year.len() == 4 && year.parse::<u32>().is_ok() => (month.parse().ok()?, day),
        [first, second] => month(second).map(|month| (month, first)).or(month(first).map(|month| (month, second)))?,
        _ => return None,
    };
    // R puts an X before a name that starts with a digit.
    Some((month, number.trim_start_matches('x').parse().ok().filter(|number| (1..=31).contains(number))?))
}

/// The symbols that could have become this name, or `None` if it is no date.
pub(super) fn symbols_behind(name: &str) -> Option<Vec<String>> {
    Some(match month_and_number(name)? {
        (3, number @ (1 | 2)) => vec![format!("MARCH{number}"), format!("MARC{number}")],
        (3, number) => vec![format!("MARCH{number}")],
        (9, 15) => vec!["SEP15".into()],
        (9, number) => vec![format!("SEPT{number}")],
        (12, 1) => vec!["DEC1".into()],
        _ => Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::symbols_behind;

    #[test]
    fn reads_the_usual_forms() {
        for name in ["2-Sep", "02-Sep", "Sep-02", "02. Sep", "X2.Sep", "2024-09-02", "2024-09-02 00:00:00"] {
            assert_eq!(symbols_behind(name).unwrap(), ["SEPT2"], "{name}");
        }
        assert_eq!(symbols_behind("1-Mar").unwrap(), ["MARCH1", "MARC1"]);
        assert_eq!(["SEPT2", "NKX2-1", "JUN", "HLA-A"].map(symbols_behind), [None, None, None, None]);
    }
}
