//! The tables `obs` and `var`: a group of columns since anndata 0.7, one array of records before.

use hdf5_pure::{CompoundMember, Datatype};

use crate::data::limits;
use crate::formats::Problem;
use crate::formats::error::{unusable, within};
use crate::formats::hdf5::{Array, Node};

pub enum Column {
    /// NaN where missing.
    Numbers(Vec<f64>),
    /// Each row's place among the names, or none.
    Text { names: Vec<String>, codes: Vec<Option<u32>> },
}

impl Column {
    fn of_strings(names: Vec<String>) -> Self {
        Self::Text { codes: (0..names.len() as u32).map(Some).collect(), names }
    }

    fn of_codes(codes: &[f64], names: Vec<String>) -> Self {
        let known = 0.0..names.len() as f64;
        Self::Text { codes: codes.iter().map(|code| known.contains(code).then_some(*code as u32)).collect(), names }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text { codes, .. } => codes.len(),
        }
    }

    /// Nothing for numbers.
    pub fn texts(&self) -> impl Iterator<Item = Option<&str>> {
        let (names, codes): (&[String], &[_]) = match self {
            Self::Numbers(_) => (&[], &[]),
            Self::Text { names, codes } => (names, codes),
        };
        codes.iter().map(move |code| code.map(|code| names[code as usize].as_str()))
    }

    pub fn into_strings(self) -> Vec<String> {
        match self {
            Self::Numbers(values) => values.iter().map(f64::to_string).collect(),
            text => text.texts().map(|text| text.unwrap_or_default().to_owned()).collect(),
        }
    }
}

pub struct Frame {
    storage: Storage,
    index: String,
    columns: Vec<String>,
}

enum Storage {
    Columns(Node),
    Records { bytes: Vec<u8>, size: usize, members: Vec<CompoundMember>, uns: Option<Node> },
}

impl Frame {
    pub fn open(parent: &Node, name: &str) -> Result<Self, Problem> {
        let (storage, index, mut columns) = if let Some(node) = parent.group(name)? {
            let index = node.text_attribute("_index")?.unwrap_or_else(|| "_index".into());
            let columns = node.children();
            (Storage::Columns(node), index, columns)
        } else {
            let array = parent.required(name)?;
            within(array.len(), limits::CELLS, "rows in one table")?;
            let Datatype::Compound { size: size @ 1.., members } = array.dataset.datatype()? else {
                return Err(unusable!("its \"{name}\" is not a table."));
            };
            let columns: Vec<_> = members.iter().map(|member| member.name.clone()).collect();
            let index = columns.first().cloned().unwrap_or_default();
            let (bytes, uns) = (array.bytes()?, parent.group("uns")?);
            (Storage::Records { bytes, size: size as usize, members, uns }, index, columns)
        };
        columns.retain(|column| *column != index && column != "__categories");
        Ok(Self { storage, index, columns })
    }

    pub fn column_names(&self) -> &[String] {
        &self.columns
    }

    pub fn index(&self) -> Result<Vec<String>, Problem> {
        let index = self.read(&self.index)?.ok_or_else(|| unusable!("the names of its cells or genes are missing."))?;
        Ok(index.into_strings())
    }

    /// `None` for a column of a kind that holds neither labels nor positions.
    pub fn column(&self, name: &str, rows: usize) -> Result<Option<Column>, Problem> {
        Ok(self.read(name)?.filter(|column| column.len() == rows))
    }

    fn read(&self, name: &str) -> Result<Option<Column>, Problem> {
        let (column, categories) = match &self.storage {
            Storage::Columns(node) => {
                let categories = node.group("__categories")?.map(|all| all.array(name)).transpose()?;
                (read_encoded(node, name)?, categories.flatten())
            }
            Storage::Records { bytes, size, members, uns } => {
                let member = members.iter().find(|member| member.name == name);
                let categories = uns.as_ref().map(|uns| uns.array(&format!("{name}_categories"))).transpose()?;
                (member.and_then(|member| read_member(bytes, *size, member)), categories.flatten())
            }
        };
        Ok(match (column, categories) {
            (Some(Column::Numbers(codes)), Some(names)) => Some(Column::of_codes(&codes, names.strings()?)),
            (column, _) => column,
        })
    }
}

fn read_encoded(parent: &Node, name: &str) -> Result<Option<Column>, Problem> {
    match parent.group(name)? {
        Some(node) if node.array("codes")?.is_some() => {
            let names = read_nullable(&node, "categories")?.map(Column::into_strings).unwrap_or_default();
            Ok(Some(Column::of_codes(&node.required("codes")?.numbers()?, names)))
        }
        _ => read_nullable(parent, name),
    }
}

/// A plain array, or a group of `values` and a `mask` of the missing ones.
fn read_nullable(parent: &Node, name: &str) -> Result<Option<Column>, Problem> {
    let Some(node) = parent.group(name)? else { return read_plain(parent.array(name)?) };
    let (Some(mut column), Some(mask)) = (read_plain(node.array("values")?)?, node.array("mask")?) else {
        return Ok(None);
    };
    let missing = mask.numbers()?.into_iter().map(|flag| flag != 0.0);
    match &mut column {
        Column::Numbers(values) => values.iter_mut().zip(missing).filter(|x| x.1).for_each(|x| *x.0 = f64::NAN),
        Column::Text { codes, .. } => codes.iter_mut().zip(missing).filter(|x| x.1).for_each(|x| *x.0 = None),
    }
    Ok(Some(column))
}

fn read_plain(array: Option<Array>) -> Result<Option<Column>, Problem> {
    Ok(match array.filter(|array| array.shape.len() == 1) {
        Some(array) if array.is_text()? => Some(Column::of_strings(array.strings()?)),
        Some(array) if array.is_numeric()? => Some(Column::Numbers(array.numbers()?)),
        Some(array) if array.len() == 0 => Some(Column::Numbers(Vec::new())),
        _ => None,
    })
}

/// One field of every record. NumPy wrote these, so numbers are little-endian.
fn read_member(bytes: &[u8], size: usize, member: &CompoundMember) -> Option<Column> {
    let start = usize::try_from(member.byte_offset).ok()?;
    let field = start..start.checked_add(member.datatype.type_size() as usize).filter(|&end| end <= size)?;
    let fields = bytes.chunks_exact(size).map(|record| &record[field.clone()]);
    let number = |field: &[u8]| match (&member.datatype, field.len()) {
        (Datatype::FloatingPoint { .. }, 4) => Some(f32::from_le_bytes(*field.first_chunk()?).into()),
        (Datatype::FloatingPoint { .. }, 8) => Some(f64::from_le_bytes(*field.first_chunk()?)),
        (Datatype::FixedPoint { .. }, 1..=8) => {
            let (top, rest) = field.split_last()?;
            Some(rest.iter().rev().fold(f64::from(*top as i8), |sum, &byte| sum * 256.0 + f64::from(byte)))
        }
        _ => None,
    };
    if matches!(member.datatype, Datatype::String { .. }) {
        let text = |field| String::from_utf8_lossy(field).trim_end_matches('\0').to_owned();
        return Some(Column::of_strings(fields.map(text).collect()));
    }
    fields.map(number).collect::<Option<_>>().map(Column::Numbers)
}
