//! The files of a drop or a picker, with their paths inside any folder.

use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

/// More than any analysis folder holds; a whole disk was probably dropped.
const MOST_FILES: usize = 20_000;

pub type Dropped = Vec<(String, File)>;

pub fn picked(list: &FileList) -> Dropped {
    let files = (0..list.length()).filter_map(|index| list.get(index));
    let path = |file: &File| {
        let inside_folder = Reflect::get(file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        inside_folder.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name())
    };
    files.map(|file| (path(&file), file)).collect()
}

/// A drop's items last only as long as its event, so they are taken before the future starts.
pub fn dropped(event: &DragEvent) -> impl Future<Output = Result<Dropped, JsValue>> + use<> {
    let (mut entries, mut files) = (Vec::new(), Dropped::new());
    if let Some(items) = event.data_transfer().map(|transfer| transfer.items()) {
        for item in (0..items.length()).filter_map(|index| items.get(index)) {
            match (item.webkit_get_as_entry(), item.get_as_file()) {
                (Ok(Some(entry)), _) if entry.is_directory() => entries.push(entry),
                (_, Ok(Some(file))) => files.push((file.name(), file)),
                _ => {}
            }
        }
    }
    async move {
        while let Some(entry) = entries.pop() {
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_ref()).await?);
            } else {
                let leaf: &FileSystemFileEntry = entry.unchecked_ref();
                let file = Promise::new(&mut |done, failed| leaf.file_with_callback_and_callback(&done, &failed));
                let path = entry.full_path().trim_start_matches('/').to_owned();
                files.push((path, JsFuture::from(file).await?.unchecked_into()));
            }
            if files.len() + entries.len() > MOST_FILES {
                return Err(js_sys::Error::new("there are over 20,000 files; drop one sample's folder").into());
            }
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(files)
    }
}

async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let (reader, mut children) = (folder.create_reader(), Vec::new());
    // Entries come in batches, and the last batch is empty.
    loop {
        let batch =
            Promise::new(&mut |done, failed| _ = reader.read_entries_with_callback_and_callback(&done, &failed));
        let batch: Array = JsFuture::from(batch).await?.unchecked_into();
        if batch.length() == 0 {
            return Ok(children);
        }
        children.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
