//! The offload-entry table, laid out as the runtime's `device::image` reads it.

use std::fmt::Write;

use anyhow::Result;
use inkwell::context::Context;
use inkwell::targets::FileType;

use super::gather::Entry;
use super::kernel::Needs;
use super::machine::{self, Machine};

/// A kernel that is ready for the table.
pub struct Row<'a> {
    pub entry: &'a Entry,
    pub name: String,
    pub needs: Needs,
    pub ptx: Vec<u8>,
    /// The form with all the checks, if this one lacks some.
    pub full: Option<Box<Row<'a>>>,
}

/// An object file with the table, which registers itself when the program starts.
pub fn object(rows: &[Row<'_>], requires: &str, sm: u32, host: &Machine) -> Result<Vec<u8>> {
    let mut constants = Constants::default();
    let entries = constants.entries(rows);
    let requires = constants.text(requires.as_bytes());
    let ir = include_str!("ir/table.ll").replace("$SM", &sm.to_string()).replace("$ENTRIES", &entries);
    let ir = ir.replace("$REQUIRES", &requires) + &constants.ir;
    let context = Context::create();
    let module = machine::parse(&context, &ir)?;
    host.adopt(&module);
    host.emit(&module, FileType::Object)
}

/// Writes constant arrays, and gives each one's address and length as a `%list`.
#[derive(Default)]
struct Constants {
    ir: String,
    count: usize,
}

impl Constants {
    fn entries(&mut self, rows: &[Row<'_>]) -> String {
        let mut entries = Vec::new();
        for Row { entry, name, needs, ptx, full } in rows {
            let texts = [entry.key.region.as_bytes(), entry.key.instance.as_bytes(), name.as_bytes(), ptx];
            let texts = texts.map(|text| self.text(text)).join(", ");
            let slots: Vec<_> = needs.slots.iter().map(|key| self.text(key.as_bytes())).collect();
            let (slots, full) =
                (self.list("%list", &slots), self.entries(full.as_deref().map_or(&[], std::slice::from_ref)));
            let numbers =
                [entry.key.id, entry.argument_size, entry.argument_alignment, needs.flags, needs.threads.unwrap_or(0)];
            let numbers = numbers.map(|number| format!("i64 {}", number.cast_signed())).join(", ");
            let _ = writeln!(self.ir, "declare hidden void @{name}(ptr, ptr)");
            entries.push(format!("%entry {{ {texts}, {slots}, {full}, {numbers}, ptr @{name} }}"));
        }
        self.list("%entry", &entries)
    }

    /// The NUL after the text is for the driver, and is not counted.
    fn text(&mut self, text: &[u8]) -> String {
        let escaped = text.iter().fold(String::new(), |mut escaped, byte| {
            let _ = write!(escaped, "\\{byte:02X}");
            escaped
        });
        self.add(&format!("[{} x i8] c\"{escaped}\\00\"", text.len() + 1), text.len())
    }

    fn list(&mut self, ty: &str, items: &[String]) -> String {
        self.add(&format!("[{} x {ty}] [{}]", items.len(), items.join(", ")), items.len())
    }

    fn add(&mut self, constant: &str, length: usize) -> String {
        self.count += 1;
        let _ = writeln!(self.ir, "@c{} = private constant {constant}, align 8", self.count);
        format!("%list {{ ptr @c{}, i64 {length} }}", self.count)
    }
}
