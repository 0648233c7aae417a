//! Numbers and lists as they appear in messages.

/// For the inside of an element of HTML or SVG.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// 12345 as "12,345".
pub fn number(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or(u64::MAX).to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// "1 spot" or "2,000 spots".
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// Rounded as a person would, such as "about 40 s left".
pub fn time_left(seconds: f32) -> String {
    match seconds {
        ..5.0 => "a few seconds left".into(),
        ..90.0 => format!("about {} s left", (seconds / 5.0).round() * 5.0),
        _ => format!("about {} min left", (seconds / 60.0).round()),
    }
}

/// The first `most` names, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(most).map(|name| excerpt(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), number(more)),
    }
}

/// A user's text, cut to a length that a message can hold.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A user's text as one plain part of a path, which is safe on every system and is never hidden.
pub fn file_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-+".contains(c)).filter(|word| !word.is_empty());
    let name: String = Vec::from_iter(words).join("_").trim_start_matches(['-', '+']).chars().take(50).collect();
    let device = name.to_ascii_uppercase();
    let is_port = device.len() == 4 && ["COM", "LPT"].contains(&device.trim_end_matches(char::is_numeric));
    match device.as_str() {
        "" => "unnamed".into(),
        // Windows keeps these for devices.
        _ if is_port || ["CON", "PRN", "AUX", "NUL"].contains(&device.as_str()) => name + "_",
        _ => name,
    }
}

/// [`file_name`] of each text, numbered where two would be one file on a system that ignores case.
pub fn file_names(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let distinct = |name: String| {
        let mut candidates = [name.clone()].into_iter().chain((2..).map(|copy| format!("{name}_{copy}")));
        candidates.find(|candidate| taken.insert(candidate.to_lowercase())).expect("the numbers do not end")
    };
    texts.into_iter().map(|text| file_name(text.as_ref())).map(distinct).collect()
}

/// Puts "cluster 9" before "cluster 10".
pub fn natural_order(name: &str) -> String {
    let runs = Vec::from_iter(name.chars());
    let padded = runs.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| match run[0] {
        '0'..='9' => format!("{:0>20}", String::from_iter(run)),
        _ => String::from_iter(run).to_lowercase(),
    });
    padded.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_as_prose() {
        assert_eq!([0, 999, 1_000, 1_234_567].map(number), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([count(1, "spot"), count(2, "spot")], ["1 spot", "2 spots"]);
        assert_eq!(some_of(["a", "b", "c"], 2), "a, b and 1 more");
        assert_eq!(excerpt(&"é".repeat(99)).chars().count(), 81);
    }

    #[test]
    fn makes_safe_and_distinct_file_names() {
        let names = file_names(["L2/3 IT", "l2.3 it", "../..", "<img src=x>", "com1", "-CD4+", "run.json"]);
        assert_eq!(names, ["L2_3_IT", "l2_3_it_2", "unnamed", "img_src_x", "com1_", "CD4+", "run_json"]);
    }
}
