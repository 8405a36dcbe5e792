//! Reads and edits the relocatable objects that clang writes: 64-bit, little-endian ELF.
//!
//! Nothing in the file moves. Symbols are only appended, so every index stays valid, and the tables that grow are
//! written again at the end of the file.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{I64, LittleEndian as Le, U16, U32, U64, pod};

use crate::error::At;
use crate::{Error, Result};

pub type SectionId = usize;
pub type SymbolId = usize;

pub struct Section {
    pub name: String,
    pub relocations: Vec<Relocation>,
    header: SectionHeader64<Le>,
    /// The section that `relocations` is stored in.
    relocation_table: Option<SectionId>,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    /// `None` if it is undefined, or belongs to no section.
    pub section: Option<SectionId>,
    entry: Sym64<Le>,
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

pub struct Elf {
    pub machine: u16,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    bytes: Vec<u8>,
    section_table: usize,
}

impl Section {
    pub fn has_flag(&self, flag: u32) -> bool {
        self.header.sh_flags(Le) & u64::from(flag) != 0
    }

    pub fn alignment(&self) -> u64 {
        self.header.sh_addralign(Le)
    }

    fn kind(&self) -> u32 {
        self.header.sh_type(Le)
    }
}

impl Symbol {
    pub fn is_local(&self) -> bool {
        self.entry.is_local()
    }

    /// Defined here, for other objects to use.
    pub fn is_exported(&self) -> bool {
        self.section.is_some() && !self.is_local()
    }

    pub fn is_undefined(&self) -> bool {
        self.entry.is_undefined(Le) && !self.name.is_empty()
    }

    pub fn is_function(&self) -> bool {
        self.entry.st_type() == elf::STT_FUNC
    }

    pub fn size(&self) -> u64 {
        self.entry.st_size(Le)
    }

    pub fn make_weak(&mut self) {
        self.entry.set_st_info(elf::STB_WEAK, self.entry.st_type());
    }

    pub fn make_undefined(&mut self) {
        self.section = None;
        self.entry.st_shndx.set(Le, elf::SHN_UNDEF);
        self.entry.st_value.set(Le, 0);
        self.entry.set_st_info(elf::STB_GLOBAL, self.entry.st_type());
    }
}

impl Elf {
    pub fn read(path: &Path) -> Result<Self> {
        let problem =
            |cause| format!("not an object file of this machine ({cause}); link-time optimisation is not supported");
        Self::parse(fs::read(path).at(path)?)
            .map_err(|cause| Error::Input { path: path.to_owned(), problem: problem(cause) })
    }

    fn parse(bytes: Vec<u8>) -> object::Result<Self> {
        let data = &bytes[..];
        let file = FileHeader64::<Le>::parse(data)?;
        let table = file.sections(Le, data)?;
        let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
        let mut sections = Vec::new();
        for header in table.iter() {
            let name = text(table.section_name(Le, header)?);
            sections.push(Section { name, relocations: Vec::new(), header: *header, relocation_table: None });
        }
        // `rela` refuses an empty table, which `write` leaves where it has dropped every relocation.
        for (id, header) in table.iter().enumerate().filter(|(_, header)| header.sh_size(Le) > 0) {
            // Only what is loaded matters here; the relocations of debug information are the bulk of the file.
            if let Some((entries, _)) = header.rela(Le, data)?
                && let Some(target) = sections.get_mut(header.sh_info(Le) as usize)
                && target.has_flag(elf::SHF_ALLOC)
            {
                target.relocation_table = Some(id);
                target.relocations.extend(entries.iter().map(|entry| Relocation {
                    offset: entry.r_offset.get(Le),
                    kind: entry.r_type(Le, false),
                    symbol: entry.r_sym(Le, false) as usize,
                    addend: entry.r_addend.get(Le),
                }));
            }
        }
        let symbol_table = table.symbols(Le, data, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::new();
        for (id, entry) in symbol_table.enumerate() {
            let section = symbol_table.symbol_section(Le, entry, id)?.map(|section| section.0);
            symbols.push(Symbol { name: text(symbol_table.symbol_name(Le, entry)?), section, entry: *entry });
        }
        Ok(Self { machine: file.e_machine(Le), section_table: file.e_shoff(Le) as usize, sections, symbols, bytes })
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.symbols.iter().position(|symbol| symbol.name == name)
    }

    /// Adds a weak global name for the place `offset` bytes past a defined symbol.
    pub fn add_alias(&mut self, name: String, of: SymbolId, offset: u64, hidden: bool) {
        let mut alias = Symbol { name, ..self.symbols[of].clone() };
        alias.make_weak();
        alias.entry.st_other = if hidden { elf::STV_HIDDEN } else { elf::STV_DEFAULT };
        alias.entry.st_value.set(Le, alias.entry.st_value(Le) + offset);
        alias.entry.st_size.set(Le, alias.size().saturating_sub(offset));
        self.symbols.push(alias);
    }

    pub fn add_undefined(&mut self, name: String) -> SymbolId {
        let mut symbol = Symbol { name, section: None, entry: Sym64::default() };
        symbol.make_undefined();
        self.symbols.push(symbol);
        self.symbols.len() - 1
    }

    pub fn contents_mut(&mut self, section: SectionId) -> &mut [u8] {
        let header = &self.sections[section].header;
        &mut self.bytes[header.sh_offset(Le) as usize..][..header.sh_size(Le) as usize]
    }

    /// The symbols that the sections `from` refer to, and those that their sections refer to, nearest first.
    /// The search goes on only into sections that `enter` accepts.
    pub fn reachable(&self, from: &[SectionId], enter: impl Fn(SectionId) -> bool) -> Vec<SymbolId> {
        let (mut queue, mut symbols) = (from.to_vec(), Vec::new());
        let (mut seen_sections, mut seen_symbols) = (HashSet::<_>::from_iter(queue.clone()), HashSet::new());
        let mut next = 0;
        while let Some(&section) = queue.get(next) {
            for relocation in self.sections[section].relocations.iter().filter(|next| seen_symbols.insert(next.symbol))
            {
                symbols.push(relocation.symbol);
                queue.extend(
                    self.symbols[relocation.symbol].section.filter(|&to| enter(to) && seen_sections.insert(to)),
                );
            }
            next += 1;
        }
        symbols
    }

    /// Keeps the linker from replacing any section by another object's copy.
    pub fn dissolve_comdat_groups(&mut self) {
        for id in 0..self.sections.len() {
            if self.sections[id].kind() == elf::SHT_GROUP {
                self.contents_mut(id)[..4].fill(0);
            }
        }
    }

    pub fn drop_constructors(&mut self) {
        for section in &mut self.sections {
            if matches!(section.kind(), elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY) {
                section.header.sh_size.set(Le, 0);
                section.relocations.clear();
            }
        }
    }

    pub fn write(mut self, path: &Path) -> Result<()> {
        self.store_relocations();
        self.store_symbols();
        let headers: Vec<_> = self.sections.iter().map(|section| section.header).collect();
        let headers = pod::bytes_of_slice(&headers);
        self.bytes[self.section_table..][..headers.len()].copy_from_slice(headers);
        fs::write(path, self.bytes).at(path)
    }

    /// Relocations are changed or dropped but never added, so they fit where they were.
    fn store_relocations(&mut self) {
        for id in 0..self.sections.len() {
            let Some(table) = self.sections[id].relocation_table else { continue };
            let entries = self.sections[id].relocations.iter().map(|relocation| Rela64 {
                r_offset: U64::new(Le, relocation.offset),
                r_info: Rela64::r_info(Le, false, relocation.symbol as u32, relocation.kind),
                r_addend: I64::new(Le, relocation.addend),
            });
            let entries: Vec<_> = entries.collect();
            let entries = pod::bytes_of_slice(&entries);
            self.sections[table].header.sh_size.set(Le, entries.len() as u64);
            self.contents_mut(table).copy_from_slice(entries);
        }
    }

    fn store_symbols(&mut self) {
        let of_kind = |kind| self.sections.iter().position(|section| section.kind() == kind);
        let (Some(table), large_indices) = (of_kind(elf::SHT_SYMTAB), of_kind(elf::SHT_SYMTAB_SHNDX)) else { return };
        let string_table = self.sections[table].header.sh_link(Le) as usize;
        let mut strings = self.contents_mut(string_table).to_vec();
        let (mut entries, mut indices) = (Vec::new(), Vec::new());
        for Symbol { name, section, mut entry } in std::mem::take(&mut self.symbols) {
            if !entry.is_local() {
                entry.st_name = U32::new(Le, strings.len() as u32);
                strings.extend_from_slice(name.as_bytes());
                strings.push(0);
            }
            let is_large = entry.st_shndx == U16::new(Le, elf::SHN_XINDEX);
            indices.push(U32::new(Le, section.filter(|_| is_large).unwrap_or(0) as u32));
            entries.push(entry);
        }
        self.replace(string_table, &strings);
        self.replace(table, pod::bytes_of_slice(&entries));
        if let Some(section) = large_indices {
            self.replace(section, pod::bytes_of_slice(&indices));
        }
    }

    fn replace(&mut self, section: SectionId, contents: &[u8]) {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let header = &mut self.sections[section].header;
        header.sh_offset.set(Le, self.bytes.len() as u64);
        header.sh_size.set(Le, contents.len() as u64);
        self.bytes.extend_from_slice(contents);
    }
}
