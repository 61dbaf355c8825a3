//! The records that a binary FBX file is a tree of, and their bytes.

use std::io::Cursor;

use fbxcel::low::FbxVersion;
use fbxcel::low::v7400::AttributeValue;
use fbxcel::writer::v7400::binary::{Error, FbxFooter, Writer};

use crate::error::{Fault, Faulty};

/// FBX 2014, which every current program reads.
pub const VERSION: i32 = 7400;

/// Autodesk's reader checks that a file's id, its time and the code in its footer go together, by a rule that is
/// not published. These three do, and Blender writes them too.
pub const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
pub const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FOOTER_CODE: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

pub struct FbxRecord {
    pub name: &'static str,
    values: Vec<AttributeValue>,
    children: Vec<FbxRecord>,
}

/// A record from its name and its values.
macro_rules! record {
    ($name:expr $(, $value:expr)*) => { $crate::write::fbx::record::FbxRecord::new($name, vec![$($value.into()),*]) };
}

impl FbxRecord {
    pub fn new(name: &'static str, values: Vec<AttributeValue>) -> Self {
        Self { name, values, children: Vec::new() }
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// It is used up as it is written, so that the keys of a large crowd are not held twice.
    fn write(self, writer: &mut Writer<Cursor<Vec<u8>>>) -> Result<(), Error> {
        let mut out = writer.new_node(self.name)?;
        for value in self.values {
            match value {
                AttributeValue::Bool(value) => out.append_bool(value),
                AttributeValue::I16(value) => out.append_i16(value),
                AttributeValue::I32(value) => out.append_i32(value),
                AttributeValue::I64(value) => out.append_i64(value),
                AttributeValue::F32(value) => out.append_f32(value),
                AttributeValue::F64(value) => out.append_f64(value),
                AttributeValue::ArrBool(values) => out.append_arr_bool_from_iter(None, values),
                AttributeValue::ArrI32(values) => out.append_arr_i32_from_iter(None, values),
                AttributeValue::ArrI64(values) => out.append_arr_i64_from_iter(None, values),
                AttributeValue::ArrF32(values) => out.append_arr_f32_from_iter(None, values),
                AttributeValue::ArrF64(values) => out.append_arr_f64_from_iter(None, values),
                AttributeValue::String(text) => out.append_string_direct(&text),
                AttributeValue::Binary(bytes) => out.append_binary_direct(&bytes),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.write(writer))?;
        writer.close_node()
    }
}

/// A whole file. Each record starts with where it ends, so the file is put together in memory.
pub fn to_bytes(records: impl IntoIterator<Item = FbxRecord>) -> Faulty<Vec<u8>> {
    let write = || {
        let mut writer = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4)?;
        records.into_iter().try_for_each(|record| record.write(&mut writer))?;
        writer.finalize(&FbxFooter { unknown1: Some(&FOOTER_CODE), ..FbxFooter::default() })
    };
    write()
        .map(Cursor::into_inner)
        .map_err(|error| Fault::unsupported(format!("FBX cannot hold it: {error}")))
}
