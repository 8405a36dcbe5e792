//! Attribute values: read as the prototype types them, and sent to the planner.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttributeKind {
    Bool,
    Int,
    Float,
    String,
    ListBool,
    ListInt,
    ListFloat,
    ListListInt,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Attribute {
    Bool(bool),
    Int(i64),
    Float(#[serde(with = "by_bits")] f32),
    String(String),
    List(Vec<Attribute>),
}

/// JSON has no infinity and no NaN.
mod by_bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &f32, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u32(number.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
        u32::deserialize(from).map(f32::from_bits)
    }
}

impl AttributeKind {
    pub const ALL: [Self; 8] = [
        Self::Bool,
        Self::Int,
        Self::Float,
        Self::String,
        Self::ListBool,
        Self::ListInt,
        Self::ListFloat,
        Self::ListListInt,
    ];

    fn element(self) -> Option<Self> {
        match self {
            Self::ListBool => Some(Self::Bool),
            Self::ListInt => Some(Self::Int),
            Self::ListFloat => Some(Self::Float),
            Self::ListListInt => Some(Self::ListInt),
            _ => None,
        }
    }

    pub fn zero(self) -> Attribute {
        match self {
            Self::Bool => Attribute::Bool(false),
            Self::Int => Attribute::Int(0),
            Self::Float => Attribute::Float(0.0),
            Self::String => Attribute::String(String::new()),
            _ => Attribute::List(Vec::new()),
        }
    }

    /// Text stands for the value that it spells, so that `--attr axes=0,1` and `"value": "1e-5"` work.
    pub fn read(self, value: &Value) -> Result<Attribute> {
        self.try_read(value).with_context(|| format!("{value} is not of the declared type {self:?}"))
    }

    fn try_read(self, value: &Value) -> Option<Attribute> {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if let Some(element) = self.element() {
            let text = if text.starts_with('[') { text } else { format!("[{text}]") };
            let items: Vec<Value> = serde_json::from_str(&text.to_lowercase()).ok()?;
            return items.iter().map(|item| element.try_read(item)).collect::<Option<_>>().map(Attribute::List);
        }
        match self {
            Self::Bool => match text.to_lowercase().as_str() {
                "true" | "1" => Some(Attribute::Bool(true)),
                "false" | "0" => Some(Attribute::Bool(false)),
                _ => None,
            },
            Self::Int => text.strip_suffix(".0").unwrap_or(&text).parse().ok().map(Attribute::Int),
            Self::Float => text.parse().ok().map(Attribute::Float),
            _ => value.as_str().map(|text| Attribute::String(text.to_owned())),
        }
    }
}

impl Attribute {
    /// As Python's `json` reads it, which takes infinities and NaN too.
    pub fn to_python_json(&self) -> String {
        match self {
            Self::Bool(flag) => flag.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => format!("{:?}", f64::from(*number)).replace("inf", "Infinity"),
            Self::String(text) => Value::from(text.as_str()).to_string(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::to_python_json).collect::<Vec<_>>().join(",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_read_as_their_declared_type() {
        let ints = Attribute::List(vec![Attribute::Int(0), Attribute::Int(-1)]);
        assert_eq!(AttributeKind::ListInt.read(&json!("0,-1")).unwrap(), ints);
        assert_eq!(AttributeKind::ListInt.read(&json!([0, -1])).unwrap(), ints);
        assert_eq!(AttributeKind::Float.read(&json!(2)).unwrap(), Attribute::Float(2.0));
        assert_eq!(AttributeKind::Bool.read(&json!("True")).unwrap(), Attribute::Bool(true));
        assert!(AttributeKind::Int.read(&json!(1.5)).is_err());
    }

    #[test]
    fn an_infinity_survives_the_way_to_the_host_code() {
        let value = Attribute::List(vec![Attribute::Float(f32::NEG_INFINITY), Attribute::Float(0.1)]);
        assert_eq!(serde_json::from_str::<Attribute>(&serde_json::to_string(&value).unwrap()).unwrap(), value);
    }
}
