use ::url::Url;

use crate::rule::Rules;
use crate::shape::{Kind, Shape};

super::leaf!(
    Url,
    Shape::new("Url", Kind::Text).rules(&Rules::NONE.format("uri")).read_by::<Url>().converted(),
    |value, rules, inspector| inspector.reread(|inspector| inspector.text(value.as_str(), rules))
);
