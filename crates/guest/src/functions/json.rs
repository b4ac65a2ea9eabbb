//! Writes a module's description. Its cases depend on the CPU, and their classes on inferred types,
//! so it can only be completed at run time.

/// The fields that are known when the module is generated: each name, and its value as JSON.
#[derive(Clone, Copy)]
pub struct JsonObject(pub &'static [(&'static str, &'static str)]);

pub enum Json<'a> {
    Null,
    String(&'a str),
    Array(Vec<Json<'a>>),
    /// An object with one further field.
    Object(JsonObject, &'static str, Box<Json<'a>>),
}

impl JsonObject {
    pub(super) fn with_field<'a>(self, name: &'static str, value: Json<'a>) -> Json<'a> {
        Json::Object(self, name, Box::new(value))
    }
}

impl Json<'_> {
    pub fn serialize(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::String(text) => quote_string(text),
            Self::Array(items) => {
                format!("[{}]", items.iter().map(Self::serialize).collect::<Vec<_>>().join(","))
            }
            Self::Object(JsonObject(fields), last_name, last_value) => {
                let mut json = "{".to_owned();
                for (name, value) in *fields {
                    json += &format!("{}:{value},", quote_string(name));
                }
                format!("{json}{}:{}}}", quote_string(last_name), last_value.serialize())
            }
        }
    }
}

fn quote_string(text: &str) -> String {
    let escape = |character| match character {
        '"' | '\\' | '\0'..='\u{1f}' => format!("\\u{:04x}", character as u32),
        _ => String::from(character),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_backslashes_and_control_characters_are_escaped() {
        assert_eq!(quote_string("\"\\\n'e\u{301}"), "\"\\u0022\\u005c\\u000a'e\u{301}\"");
    }
}
