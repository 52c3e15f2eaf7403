//! Downloads a batch's results, and counts them against what the provider says it has done.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use super::index::Index;
use super::journal::no_room;
use super::record::Plan;
use crate::api::Api;
use crate::batch::{Counts, Line, Results, Service};
use crate::{Error, ErrorKind};

pub(super) type Response = http::Response<Vec<u8>>;

/// The results of a batch that has ended. They come in any order and inputs can only be read in
/// theirs, so they wait in a temporary file.
pub(super) struct Download {
    pub(super) tag: String,
    pub(super) id: String,
    results: Results,
    spool: File,
    /// The offset of each request's result, by the request's number.
    index: Index,
    found: Counts,
    expected: Option<Counts>,
    has_damage: bool,
    pub(super) repeated: u64,
    pub(super) stray: u64,
}

impl Download {
    pub(super) async fn new<A: Api>(
        service: &Service<A>,
        plan: &Plan,
        id: &str,
        results: Results,
        folder: &Path,
    ) -> Result<Self, Error> {
        let mut spool = tempfile::tempfile_in(folder).map_err(no_room)?;
        service.download(&results, &mut spool).await?;
        let mut download = Self {
            tag: plan.tag.clone(),
            id: id.to_owned(),
            expected: results.expected(plan.len()),
            results,
            spool,
            index: Index::new(folder),
            found: Counts::default(),
            has_damage: false,
            repeated: 0,
            stray: 0,
        };
        download.count(service, plan).map_err(no_room)?;
        Ok(download)
    }

    fn count<A: Api>(&mut self, service: &Service<A>, plan: &Plan) -> io::Result<()> {
        self.spool.rewind()?;
        let mut source = BufReader::new(&self.spool);
        let mut offset = 0;
        while let Some(Line { custom_id, response, .. }) = service.read_line(0, &mut source)? {
            let kind = response.as_ref().err().map(Error::kind);
            match custom_id.and_then(|id| plan.number_of(&id)) {
                // Such a line may be where the download was cut, so it is no result.
                _ if kind == Some(ErrorKind::Protocol) => self.has_damage = true,
                Some(number) if self.index.get(number)?.is_none() => {
                    self.index.insert(number, offset)?;
                    let is_success = response.is_ok_and(|it| it.status().is_success());
                    self.found.results += 1;
                    self.found.successes +=
                        u64::from(is_success || kind == Some(ErrorKind::TooLarge));
                }
                Some(_) => self.repeated += 1,
                None => self.stray += 1,
            }
            offset = source.stream_position()?;
        }
        Ok(())
    }

    /// Says what is missing, unless every result that the provider has is here.
    pub(super) fn shortfall(&self) -> Option<String> {
        let Counts { results, successes } = self.found;
        match self.expected {
            Some(expected) if results < expected.results => {
                Some(format!("{results} of its {} results", expected.results))
            }
            Some(expected) if successes < expected.successes => {
                Some(format!("{successes} of its {} answers", expected.successes))
            }
            None if self.has_damage || results == 0 => Some(format!("{results} results")),
            _ => None,
        }
    }

    /// Whether the provider has taken any request of the batch.
    pub(super) fn has_success(&self) -> bool {
        self.found.successes > 0
    }

    /// The result of the request with this `number`, or `None` if it may be among those that are missing.
    pub(super) fn result<A: Api>(
        &mut self,
        service: &Service<A>,
        number: u64,
    ) -> Result<Option<Result<Response, Error>>, Error> {
        let Some(offset) = self.index.get(number).map_err(no_room)? else {
            return Ok(self.shortfall().is_none().then(|| Err(self.results.missing())));
        };
        self.spool.seek(SeekFrom::Start(offset)).map_err(no_room)?;
        let line = service.read_line(number, &mut BufReader::with_capacity(1024, &self.spool));
        Ok(line.map_err(no_room)?.map(|line| line.response))
    }
}
