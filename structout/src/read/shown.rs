//! The schema that a prompt shows. It takes the same values as its template's, and has each rule as a
//! keyword and each shared type once. It is written on first use, so that no build pays for it.

use std::sync::{Arc, OnceLock, PoisonError};

use structout_core::schema::Template;
use structout_core::schema::survey::Survey;
use structout_core::schema::template::HOLE;
use structout_core::schema::write::write_at_run_time;

use super::filling::Filling;
use super::table::Table;
use crate::Error;

pub(crate) struct Shown {
    dialect: &'static str,
    json: String,
    /// The prompt's words for it, if it has no holes.
    words: Option<OnceLock<String>>,
}

impl Shown {
    pub(crate) fn of(template: &Template) -> Arc<Self> {
        let known = &Table::of(template.link).shown;
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shown) = known.iter().find(|it| it.dialect == template.dialect.name) {
            return Arc::clone(shown);
        }
        let dialect = template.dialect.for_prompt();
        let survey = Survey::for_writing(template.link, &dialect);
        let json = write_at_run_time(template.link, false, &dialect, &survey);
        let json = json.unwrap_or_else(|| template.json.to_owned());
        let words = (!json.contains(HOLE)).then(OnceLock::new);
        let shown = Arc::new(Self { dialect: template.dialect.name, json, words });
        known.push(Arc::clone(&shown));
        shown
    }

    /// Only an enforced schema spends the request's unions, so this takes a copy of the `filling`.
    pub(crate) fn filled(
        &self,
        template: &Template,
        mut filling: Filling<'_>,
    ) -> Result<String, Error> {
        filling.fill_holes(template, &self.json)
    }

    /// What `say` makes of the filled schema.
    pub(crate) fn in_words(
        &self,
        template: &Template,
        filling: Filling<'_>,
        say: fn(&str) -> String,
    ) -> Result<String, Error> {
        match &self.words {
            Some(words) => Ok(words.get_or_init(|| say(&self.json)).clone()),
            None => Ok(say(&self.filled(template, filling)?)),
        }
    }
}
