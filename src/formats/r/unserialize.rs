//! Reads R's binary serialisation (versions 2 and 3) in one pass.
//!
//! Long vectors of numbers are passed over and only their place is kept, so an object may be far
//! larger than memory.

use std::collections::HashSet;
use std::io::Read;
use std::rc::Rc;

use super::object::{Object, Span, Strings, Value};
use crate::data::limits;
use crate::formats::error::{unusable, within};
use crate::formats::stream::Stream;
use crate::formats::{InputFile, Problem};

/// A longer vector stays in the file, as do all once this many bytes of them are held.
const MOST_HELD_LENGTH: u64 = 2_000_000;
const MOST_HELD_BYTES: u64 = 300_000_000;
const MOST_DEPTH: usize = 300;
const MOST_STRING_BYTES: u64 = 16 << 20;

// R's codes for the kinds of item.
const SYMBOL: u32 = 1;
const PAIRLIST: u32 = 2;
const CLOSURE: u32 = 3;
const ENVIRONMENT: u32 = 4;
const PROMISE: u32 = 5;
const CALL: u32 = 6;
const SPECIAL: u32 = 7;
const BUILTIN: u32 = 8;
const CHARACTERS: u32 = 9;
const LOGICALS: u32 = 10;
const INTEGERS: u32 = 13;
const DOUBLES: u32 = 14;
const COMPLEX: u32 = 15;
const STRINGS: u32 = 16;
const DOTS: u32 = 17;
const LIST: u32 = 19;
const EXPRESSIONS: u32 = 20;
const BYTECODE: u32 = 21;
const POINTER: u32 = 22;
const WEAK_REFERENCE: u32 = 23;
const RAW: u32 = 24;
const S4: u32 = 25;
const ALTREP: u32 = 238;
const PAIRLIST_WITH_ATTRIBUTES: u32 = 239;
const CALL_WITH_ATTRIBUTES: u32 = 240;
const SHARED_CALL: u32 = 243;
const SHARED_CALL_DEFINITION: u32 = 244;
const NULL: u32 = 254;
const REFERENCE: u32 = 255;

const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;
const IS_LATIN_1: u32 = 1 << 14;

type Entries = Vec<(String, Rc<Object>)>;

/// The objects of a workspace by name, or the one object of an `.rds` file.
pub fn read(file: &InputFile) -> Result<Entries, Problem> {
    let mut parser = Parser {
        stream: file.stream()?,
        file,
        position: 0,
        references: Vec::new(),
        seen_strings: HashSet::new(),
        held_numbers: 0,
        held_else: 0,
        depth: 0,
    };
    let mut format = parser.bytes(2)?;
    let is_workspace = format == b"RD";
    if is_workspace {
        format = parser.bytes(5)?.split_off(3);
    }
    if format != b"X\n" {
        return Err(unusable!("this R file was saved as text. Save it again without ascii = TRUE."));
    }
    match [parser.word()?, parser.word()?, parser.word()?][0] {
        2 => {}
        3 => drop(parser.counted_bytes()?),
        version => return Err(unusable!("it is in version {version} of R's format, and 2 and 3 are known here.")),
    }
    let top = parser.item()?;
    // Reaching the end makes the decompressor verify its checksum.
    _ = parser.stream.read(&mut [0])?;
    Ok(match &top.value {
        Value::Named(objects) if is_workspace => objects.clone(),
        _ => vec![(String::new(), top)],
    })
}

fn damaged() -> Problem {
    unusable!("this R file is damaged. Copy or download it again.")
}

fn plain(value: Value) -> Rc<Object> {
    Rc::new(Object { value, attributes: Vec::new() })
}

struct Parser<'a> {
    stream: Stream,
    file: &'a InputFile,
    position: u64,
    references: Vec<Rc<Object>>,
    seen_strings: HashSet<Rc<Strings>>,
    held_numbers: u64,
    held_else: u64,
    depth: usize,
}

impl Parser<'_> {
    fn bytes(&mut self, count: u64) -> Result<Vec<u8>, Problem> {
        let mut bytes = vec![0; count as usize];
        self.stream.read_exact(&mut bytes)?;
        self.position += count;
        Ok(bytes)
    }

    fn counted_bytes(&mut self) -> Result<Vec<u8>, Problem> {
        let count = self.word()?.into();
        if count > MOST_STRING_BYTES { Err(damaged()) } else { self.bytes(count) }
    }

    fn skip(&mut self, count: u64, width: u64) -> Result<(), Problem> {
        let bytes = count.checked_mul(width).ok_or_else(damaged)?;
        self.stream.skip(bytes)?;
        self.position += bytes;
        Ok(())
    }

    fn word(&mut self) -> Result<u32, Problem> {
        let mut bytes = [0; 4];
        self.stream.read_exact(&mut bytes)?;
        self.position += 4;
        Ok(u32::from_be_bytes(bytes))
    }

    fn length(&mut self) -> Result<u64, Problem> {
        Ok(match self.word()? {
            u32::MAX => u64::from(self.word()?) << 32 | u64::from(self.word()?),
            short => short.into(),
        })
    }

    fn check_room(&self, bytes: usize) -> Result<(), Problem> {
        within(self.held_else + bytes as u64, limits::WHOLE_BYTES, "bytes or more of names and structure").map(drop)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        self.depth += 1;
        self.held_else += 2 * size_of::<Object>() as u64;
        self.check_room(0)?;
        within(self.depth as u64, MOST_DEPTH as u64, "levels of nesting or more")?;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn item(&mut self) -> Result<Rc<Object>, Problem> {
        let flags = self.word()?;
        self.nested(|parser| parser.item_with(flags))
    }

    fn item_with(&mut self, flags: u32) -> Result<Rc<Object>, Problem> {
        match flags & 0xff {
            // NULL, the standard environments and other markers.
            241 | 242 | 250..=NULL => Ok(Rc::default()),
            REFERENCE => {
                let index = if flags >> 8 == 0 { self.word()? } else { flags >> 8 };
                self.references.get((index as usize).wrapping_sub(1)).cloned().ok_or_else(damaged)
            }
            SYMBOL => {
                let name = plain(self.strings(1)?);
                // An S4 slot that is NULL holds this symbol instead.
                self.references.push(if name.text() == Some("\u{1}NULL\u{1}") { Rc::default() } else { name });
                Ok(Rc::clone(&self.references[self.references.len() - 1]))
            }
            // A package, a namespace or an outside object, by name.
            247..=249 => {
                let [_, count] = [self.word()?, self.word()?];
                self.strings(count.into())?;
                self.references.push(Rc::default());
                Ok(Rc::default())
            }
            ENVIRONMENT => self.environment(),
            PAIRLIST | CLOSURE | PROMISE | CALL | DOTS => self.pairlist(flags),
            ALTREP => self.altrep(),
            kind => {
                let value = self.value(kind)?;
                let attributes = if flags & HAS_ATTRIBUTES != 0 { self.attributes()? } else { Vec::new() };
                Ok(Rc::new(Object { value, attributes }))
            }
        }
    }

    fn value(&mut self, kind: u32) -> Result<Value, Problem> {
        match kind {
            LOGICALS | INTEGERS | DOUBLES => return self.numbers(kind == DOUBLES),
            STRINGS => return self.length().and_then(|count| self.strings(count)),
            LIST | EXPRESSIONS => {
                return (0..self.length()?).map(|_| self.item()).collect::<Result<_, _>>().map(Value::List);
            }
            COMPLEX => self.length().and_then(|count| self.skip(count, 16))?,
            RAW => self.length().and_then(|count| self.skip(count, 1))?,
            SPECIAL | BUILTIN => drop(self.counted_bytes()?),
            BYTECODE => self.word().and_then(|_| self.bytecode())?,
            POINTER => {
                self.references.push(Rc::default());
                drop([self.item()?, self.item()?]);
            }
            WEAK_REFERENCE => self.references.push(Rc::default()),
            S4 => {}
            _ => return Err(damaged()),
        }
        Ok(Value::Nothing)
    }

    fn attributes(&mut self) -> Result<Entries, Problem> {
        Ok(match Rc::into_inner(self.item()?).map(|object| object.value) {
            Some(Value::Named(entries)) => entries,
            _ => Vec::new(),
        })
    }

    fn numbers(&mut self, is_double: bool) -> Result<Value, Problem> {
        let length = self.length()?;
        let span = Span { file: self.file.clone(), offset: self.position, length, is_double };
        let width = span.width() as u64;
        if length > MOST_HELD_LENGTH || length > 8 && self.held_numbers > MOST_HELD_BYTES {
            self.skip(length, width)?;
            return Ok(Value::Numbers(span, None));
        }
        self.held_numbers += length * width;
        Ok(Value::Numbers(span, Some(self.bytes(length * width)?.into())))
    }

    fn strings(&mut self, count: u64) -> Result<Value, Problem> {
        let mut strings = Strings::default();
        for _ in 0..count {
            let (flags, length) = (self.word()?, self.word()?);
            if flags & 0xff != CHARACTERS || length != u32::MAX && u64::from(length) > MOST_STRING_BYTES {
                return Err(damaged());
            }
            let bytes = (length != u32::MAX).then(|| self.bytes(length.into())).transpose()?;
            let text = bytes.as_deref().map(|bytes| match flags & IS_LATIN_1 {
                0 => String::from_utf8_lossy(bytes),
                _ => bytes.iter().copied().map(char::from).collect(),
            });
            strings.push(text.as_deref());
            self.check_room(strings.bytes())?;
        }
        Ok(self.shared(strings))
    }

    fn shared(&mut self, strings: Strings) -> Value {
        if let Some(seen) = self.seen_strings.get(&strings) {
            return Value::Strings(Rc::clone(seen));
        }
        self.held_else += strings.bytes() as u64;
        let strings = Rc::new(strings);
        self.seen_strings.insert(Rc::clone(&strings));
        Value::Strings(strings)
    }

    /// Follows the chain in a loop, since it may be long.
    fn pairlist(&mut self, mut flags: u32) -> Result<Rc<Object>, Problem> {
        let mut entries = Vec::new();
        while [PAIRLIST, CLOSURE, PROMISE, CALL, DOTS].contains(&(flags & 0xff)) {
            if flags & HAS_ATTRIBUTES != 0 {
                self.item()?;
            }
            let tag = (flags & HAS_TAG != 0).then(|| self.item()).transpose()?;
            let name = tag.as_ref().and_then(|tag| tag.text()).unwrap_or_default();
            self.held_else += name.len() as u64;
            entries.push((name.to_owned(), self.item()?));
            flags = self.word()?;
        }
        if flags & 0xff != NULL {
            entries.push((String::new(), self.item_with(flags)?));
        }
        Ok(plain(Value::Named(entries)))
    }

    /// A reference to the environment from inside it finds nothing, so there are no cycles.
    fn environment(&mut self) -> Result<Rc<Object>, Problem> {
        let place = self.references.len();
        self.references.push(Rc::default());
        self.word()?;
        let [_, frame, table, _] = [self.item()?, self.item()?, self.item()?, self.item()?];
        let chains = [&*frame].into_iter().chain(table.entries().into_iter().map(|(_, chain)| chain));
        let mut bindings = Vec::new();
        for chain in chains {
            if let Value::Named(entries) = &chain.value {
                self.held_else += entries.iter().map(|(name, _)| name.len() as u64 + 64).sum::<u64>();
                self.check_room(0)?;
                bindings.extend_from_slice(entries);
            }
        }
        self.references[place] = plain(Value::Named(bindings));
        Ok(Rc::clone(&self.references[place]))
    }

    /// A vector in one of R's compact forms: its class, its state and its attributes.
    fn altrep(&mut self) -> Result<Rc<Object>, Problem> {
        let (class, state, attributes) = (self.item()?, self.item()?, self.attributes()?);
        let inner = state.entries().first().map(|(_, inner)| *inner);
        let value = match (class.entries().first().and_then(|(_, name)| name.text()).unwrap_or_default(), inner) {
            ("compact_intseq" | "compact_realseq", _) => match state.numbers()?[..] {
                [length, start, step] => Value::Sequence { length: length as u64, start, step },
                _ => return Err(damaged()),
            },
            ("deferred_string", Some(numbers)) => {
                let mut strings = Strings::default();
                for number in numbers.numbers()? {
                    strings.push((!number.is_nan()).then(|| number.to_string()).as_deref());
                    self.check_room(strings.bytes())?;
                }
                self.shared(strings)
            }
            (name, Some(inner)) if name.starts_with("wrap_") => inner.value.clone(),
            _ => Value::Nothing,
        };
        Ok(Rc::new(Object { value, attributes }))
    }

    /// Passes over compiled code, which Seurat stores in its log of commands.
    fn bytecode(&mut self) -> Result<(), Problem> {
        self.item()?;
        for _ in 0..self.word()? {
            match self.word()? {
                BYTECODE => self.nested(Self::bytecode)?,
                kind => self.nested(|parser| parser.compiled_call(kind))?,
            }
        }
        Ok(())
    }

    fn compiled_call(&mut self, mut kind: u32) -> Result<(), Problem> {
        loop {
            match kind {
                SHARED_CALL => return self.word().map(drop),
                SHARED_CALL_DEFINITION => [_, kind] = [self.word()?, self.word()?],
                PAIRLIST | CALL | PAIRLIST_WITH_ATTRIBUTES | CALL_WITH_ATTRIBUTES => {
                    if kind >= PAIRLIST_WITH_ATTRIBUTES {
                        self.item()?;
                    }
                    self.item()?;
                    let first = self.word()?;
                    self.nested(|parser| parser.compiled_call(first))?;
                    kind = self.word()?;
                }
                _ => return self.item().map(drop),
            }
        }
    }
}
