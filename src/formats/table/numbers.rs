//! Numbers as people write them. Whether `1,234` is a thousand or about one is settled by the rest
//! of the table, and refused if nothing settles it.

use crate::data::text;
use crate::formats::Problem;
use crate::formats::error::unusable;

/// Always a thousands separator.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    #[inline]
    pub fn parse(self, field: &str) -> Option<f64> {
        if field == "0" {
            return Some(0.0);
        }
        let field = field.trim();
        let plain = if self == Self::Point { field.parse().ok() } else { None };
        plain.or_else(|| self.parse_with_separators(field)).filter(|number: &f64| number.is_finite())
    }

    fn parse_with_separators(self, field: &str) -> Option<f64> {
        let (mark, separator) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let field = field.replace('−', "-");
        let (whole, rest) = field.split_once(mark).map_or((&*field, None), |(whole, rest)| (whole, Some(rest)));
        let groups: Vec<_> = whole.split(|c| c == separator || SPACERS.contains(&c)).collect();
        let first = groups[0].trim_start_matches(['-', '+']);
        let grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        if groups.len() > 1 && !grouped {
            return None;
        }
        rest.map_or(groups.concat(), |rest| format!("{}.{rest}", groups.concat())).parse().ok()
    }
}

/// Under either mark.
pub(super) fn is_number(field: &str) -> bool {
    DecimalMark::Point.parse(field).or_else(|| DecimalMark::Comma.parse(field)).is_some()
}

/// The first value, with its line, that shows each thing.
#[derive(Default)]
pub(super) struct Evidence {
    point: Option<(u64, String)>,
    comma: Option<(u64, String)>,
    either: Option<(u64, String)>,
}

impl Evidence {
    /// Says whether the field is a number at all.
    #[inline]
    pub fn observe(&mut self, field: &str, line: u64) -> bool {
        if !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit()) {
            return true;
        }
        let with_point = DecimalMark::Point.parse(field);
        if with_point.is_some() && self.point.is_some() {
            return true;
        }
        let slot = match (with_point, DecimalMark::Comma.parse(field)) {
            (None, None) => return false,
            (Some(one), Some(other)) if one == other => return true,
            (Some(_), Some(_)) => &mut self.either,
            (Some(_), None) => &mut self.point,
            (None, Some(_)) => &mut self.comma,
        };
        slot.get_or_insert_with(|| (line, text::excerpt(field)));
        true
    }

    pub fn decide(self) -> Result<DecimalMark, Problem> {
        match self {
            Self { point: Some((line, value)), comma: Some((other_line, other)), .. } => Err(unusable!(
                "it mixes decimal points ({value} on line {line}) with decimal commas ({other} on line {other_line})."
            )),
            Self { comma: Some(_), .. } => Ok(DecimalMark::Comma),
            Self { point: None, either: Some((line, value)), .. } => Err(unusable!(
                "{value} on line {line} could have a decimal mark or a thousands separator. \
                 Save the table without thousands separators."
            )),
            _ => Ok(DecimalMark::Point),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(fields: &[&str]) -> Option<Vec<f64>> {
        let mut evidence = Evidence::default();
        let all_numbers = fields.iter().all(|field| evidence.observe(field, 1));
        let mark = evidence.decide().ok().filter(|_| all_numbers)?;
        fields.iter().map(|field| mark.parse(field)).collect()
    }

    #[test]
    fn the_table_settles_what_a_separator_means() {
        assert_eq!(read(&["1,234", "0,5", "2"]), Some(vec![1.234, 0.5, 2.0]));
        assert_eq!(read(&["1,234", "0.5", "1e3"]), Some(vec![1234.0, 0.5, 1000.0]));
        assert_eq!(read(&["1.234", "1.234.567", "1,5E+02"]), Some(vec![1234.0, 1_234_567.0, 150.0]));
        assert_eq!(read(&["1 234", " 7 ", "−3"]), Some(vec![1234.0, 7.0, -3.0]));
        for unsettled in [&["1,234", "7"][..], &["1.234"], &["0.5", "0,5"], &["1,23,4"], &["NaN"], &[""]] {
            assert_eq!(read(unsettled), None, "{unsettled:?}");
        }
    }
}
