//! R's objects, as far as finding counts and labels needs them.

use std::io::{self, Read};
use std::rc::Rc;

use crate::data::limits;
use crate::formats::error::within;
use crate::formats::stream::Stream;
use crate::formats::{InputFile, Problem};

/// A character vector in one allocation. A large object repeats its cells' names many times.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Strings {
    text: String,
    /// Where each string ends, and whether it is there at all.
    ends: Vec<(u32, bool)>,
}

impl Strings {
    pub fn push(&mut self, text: Option<&str>) {
        self.text.push_str(text.unwrap_or_default());
        self.ends.push((self.text.len() as u32, text.is_some()));
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        let &(end, present) = self.ends.get(index)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1].0 };
        present.then(|| &self.text[start as usize..end as usize])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(|text| text.unwrap_or("NA").to_owned()).collect()
    }
}

/// Where a vector of numbers lies in the decompressed file.
#[derive(Clone)]
pub struct Span {
    pub file: InputFile,
    pub offset: u64,
    pub length: u64,
    pub is_double: bool,
}

impl Span {
    pub fn width(&self) -> usize {
        if self.is_double { 8 } else { 4 }
    }

    /// Decompresses the file again, up to the vector.
    pub fn open(&self) -> io::Result<NumberStream> {
        let mut stream = self.file.stream()?;
        stream.skip(self.offset)?;
        Ok(NumberStream { stream, width: self.width() })
    }
}

pub struct NumberStream {
    stream: Stream,
    width: usize,
}

impl NumberStream {
    pub fn next(&mut self, count: usize) -> io::Result<Vec<f64>> {
        let mut bytes = vec![0; count * self.width];
        self.stream.read_exact(&mut bytes)?;
        Ok(decode(&bytes, self.width))
    }
}

/// Big-endian integers or doubles. NA becomes NaN.
fn decode(bytes: &[u8], width: usize) -> Vec<f64> {
    if width == 8 {
        return bytes.as_chunks().0.iter().map(|&bytes| f64::from_be_bytes(bytes)).collect();
    }
    let integers = bytes.as_chunks().0.iter().map(|&bytes| i32::from_be_bytes(bytes));
    integers.map(|integer| if integer == i32::MIN { f64::NAN } else { integer.into() }).collect()
}

#[derive(Clone, Default)]
pub enum Value {
    /// NULL, an S4 object (all attributes), or something of no use here.
    #[default]
    Nothing,
    Strings(Rc<Strings>),
    /// The bytes are held if the vector is short.
    Numbers(Span, Option<Rc<[u8]>>),
    Sequence {
        length: u64,
        start: f64,
        step: f64,
    },
    List(Vec<Rc<Object>>),
    /// A pairlist or an environment.
    Named(Vec<(String, Rc<Object>)>),
}

#[derive(Default)]
pub struct Object {
    pub value: Value,
    pub attributes: Vec<(String, Rc<Object>)>,
}

impl Object {
    /// An attribute, which is how an S4 slot is stored, or else a named element.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let attribute = self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| &**value);
        attribute.or_else(|| self.entries().into_iter().find(|(key, _)| *key == name).map(|(_, value)| value))
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |object, name| object.get(name))
    }

    /// The elements of a list, pairlist or environment. One without a name has an empty one.
    pub fn entries(&self) -> Vec<(&str, &Self)> {
        match &self.value {
            Value::Named(entries) => entries.iter().map(|(name, value)| (name.as_str(), &**value)).collect(),
            Value::List(values) => {
                let names =
                    self.attributes.iter().find(|(key, _)| key == "names").and_then(|(_, names)| names.strings());
                let name = |index| names.and_then(|names| names.get(index)).unwrap_or_default();
                values.iter().enumerate().map(|(index, value)| (name(index), &**value)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn strings(&self) -> Option<&Strings> {
        match &self.value {
            Value::Strings(strings) => Some(strings),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.strings()?.get(0)
    }

    pub fn class(&self) -> Option<&str> {
        self.get("class")?.text()
    }

    pub fn span(&self) -> Option<&Span> {
        match &self.value {
            Value::Numbers(span, _) => Some(span),
            _ => None,
        }
    }

    /// Whether [`Self::numbers`] would have to go back to the file.
    pub fn is_in_file(&self) -> bool {
        matches!(self.value, Value::Numbers(_, None))
    }

    /// Empty for anything but numbers.
    pub fn numbers(&self) -> Result<Vec<f64>, Problem> {
        let count = |length| within(length, limits::WHOLE_BYTES / 16, "numbers in one vector");
        Ok(match &self.value {
            Value::Numbers(span, Some(bytes)) => decode(bytes, span.width()),
            Value::Numbers(span, None) => span.open()?.next(count(span.length)?)?,
            &Value::Sequence { length, start, step } => {
                let length = within(length, limits::CELLS + 1, "numbers in one sequence")?;
                (0..length).map(|index| start + step * index as f64).collect()
            }
            _ => Vec::new(),
        })
    }

    pub fn numbers_at(&self, path: &[&str]) -> Result<Vec<f64>, Problem> {
        self.at(path).map_or(Ok(Vec::new()), Self::numbers)
    }

    pub fn strings_at(&self, path: &[&str]) -> Option<Vec<String>> {
        Some(self.at(path)?.strings()?.to_vec())
    }

    /// The names of a matrix's rows (side 0) or columns (side 1).
    pub fn dimnames(&self, side: usize) -> Option<Vec<String>> {
        let names = self.get("Dimnames").or(self.get("dimnames"))?;
        Some(names.entries().get(side)?.1.strings()?.to_vec())
    }
}
