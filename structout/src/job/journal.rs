//! The journal's file: locked, read once, and then only appended to.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use http::HeaderMap;
use serde::de::IgnoredAny;
use tempfile::SpooledTempFile;

use super::cost::{self, ByModel};
use super::index::{Index, line_at};
use super::input::Key;
use super::record::{BatchStep, MigrationStep, Plan, Record};
use crate::{Error, ErrorKind};

pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// The offset of each input's last record, by the input's key.
    by_key: Index,
    /// The offset of an input's last answer, where a record with none has followed it.
    answers: Index,
    /// The last records of earlier versions, by line.
    by_line: Index,
    pub(super) needs_migration: bool,
    /// The records of a migration. They wait for the next other record, so that a run that only
    /// reads the journal leaves it as it was.
    unwritten: Option<SpooledTempFile>,
    length: u64,
    /// The file's length when this run began.
    pub(super) start: u64,
    /// How long before this run it was last written.
    pub(super) age: Duration,
    pub(super) usage: ByModel,
    pub(super) batches: Vec<OpenBatch>,
    /// The tag of each batch that has ever been planned, and the provider's id for each that has one.
    batch_tags: HashSet<String>,
    pub(super) batch_ids: Vec<String>,
    /// The inputs that wait for a result, by their batch's tag.
    waiting: HashMap<String, Waiting>,
}

pub(super) struct OpenBatch {
    pub(super) plan: Plan,
    pub(super) is_from_version_1: bool,
    /// The provider's id for the batch, or `None` while it is not known whether the batch was
    /// created.
    pub(super) id: Option<String>,
    /// The offset of the batch's plan in the journal.
    pub(super) offset: u64,
    /// The headers of the batch's requests. Polls need them too, as they can choose the account.
    pub(super) headers: HeaderMap,
}

struct Waiting {
    count: u64,
    /// None of their records comes before this offset.
    from: u64,
}

/// A record, and where its line starts and ends in the file.
pub(super) struct Entry {
    pub(super) offset: u64,
    pub(super) end: u64,
    pub(super) record: Record,
}

impl Journal {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let failed = |error| unusable(path, error);
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        // The system lets go of the lock when the process ends, however it ends.
        fs4::FileExt::try_lock(&file).map_err(|error| match error {
            fs4::TryLockError::WouldBlock => {
                fault(path, "is in use by another run", "wait for that run, or end it")
            }
            fs4::TryLockError::Error(error) => failed(error),
        })?;
        let modified = file.metadata().and_then(|it| it.modified()).ok();
        let mut journal = Self {
            age: modified.and_then(|time| time.elapsed().ok()).unwrap_or_default(),
            file,
            path: path.to_owned(),
            by_key: Index::new(folder(path)),
            answers: Index::new(folder(path)),
            by_line: Index::new(folder(path)),
            needs_migration: false,
            unwritten: None,
            length: 0,
            start: 0,
            usage: ByModel::new(),
            batches: Vec::new(),
            batch_tags: HashSet::new(),
            batch_ids: Vec::new(),
            waiting: HashMap::new(),
        };
        journal.load()?;
        journal.start = journal.length;
        Ok(journal)
    }

    fn load(&mut self) -> Result<(), Error> {
        let mut reader =
            BufReader::new(self.file.try_clone().map_err(|error| self.unusable(error))?);
        let mut line = Vec::new();
        let mut number = 0;
        loop {
            line.clear();
            // Looking up an earlier record moves the position that the two handles share.
            let position = self.length + reader.buffer().len() as u64;
            let read = self
                .file
                .seek(SeekFrom::Start(position))
                .and_then(|_| reader.read_until(b'\n', &mut line));
            if read.map_err(|error| self.unusable(error))? == 0 {
                return Ok(());
            }
            number += 1;
            let is_whole = line.ends_with(b"\n");
            match Record::parse(&line).and_then(|record| self.in_order(record)) {
                Ok(record) => self.note(record)?,
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(_) if !is_whole && is_torn(&line) => {
                    return self.file.set_len(self.length).map_err(|error| self.unusable(error));
                }
                Err(problem) => {
                    let problem = format!("cannot be used, as its line {number} {problem}");
                    return Err(self.fault(&problem, "name the right file, or a new one"));
                }
            }
            self.length += line.len() as u64;
            if !is_whole {
                return self.write("\n");
            }
        }
    }

    /// Refuses a step that comes before what it follows from, as in a file that has been sorted.
    fn in_order(&self, record: Record) -> Result<Record, &'static str> {
        let is_planned = |tag| self.batch_tags.contains(tag);
        let is_in_order = match &record.batch {
            Some(BatchStep::Planned(plan)) => !is_planned(&plan.tag),
            Some(BatchStep::Created { tag, .. } | BatchStep::Closed { tag }) => is_planned(tag),
            None => record.migration_step.is_none() || self.needs_migration,
        };
        if is_in_order { Ok(record) } else { Err("is out of the order in which it was written") }
    }

    /// Updates the indexes, the usage and the open batches for a record at the offset `self.length`.
    fn note(&mut self, mut record: Record) -> Result<(), Error> {
        match (record.batch.take(), record.migration_step, record.line) {
            (Some(step), ..) => self.note_step(step, &record),
            (_, Some(MigrationStep::Link), Some(line)) => {
                let offset = self.by_line.get(line).map_err(|error| self.unusable(error))?;
                let linked = offset.map(|offset| self.by_key.insert(record.key(), offset));
                linked.transpose().map_err(|error| self.unusable(error))?;
            }
            (_, None, Some(line)) => self.note_input(&record, line)?,
            _ => self.needs_migration = false,
        }
        Ok(())
    }

    fn note_step(&mut self, step: BatchStep, record: &Record) {
        match step {
            BatchStep::Planned(plan) => {
                self.needs_migration |= record.is_known_by_line();
                self.batch_tags.insert(plan.tag.clone());
                self.batches.push(OpenBatch {
                    plan,
                    is_from_version_1: record.is_sent_by_version_1(),
                    id: None,
                    offset: self.length,
                    headers: HeaderMap::new(),
                });
            }
            BatchStep::Created { tag, id } => {
                for batch in self.batches.iter_mut().filter(|batch| batch.plan.tag == tag) {
                    batch.id = Some(id.clone());
                }
                self.batch_ids.push(id);
            }
            BatchStep::Closed { tag } => self.batches.retain(|batch| batch.plan.tag != tag),
        }
    }

    fn note_input(&mut self, record: &Record, line: u64) -> Result<(), Error> {
        self.needs_migration |= record.is_known_by_line();
        let earlier = match record.is_known_by_line() {
            true => self.by_line.insert(line, self.length),
            false => self.by_key.insert(record.key(), self.length),
        };
        let offset = earlier.map_err(|error| self.unusable(error))?;
        let earlier = self.entry_at(offset)?.map(|entry| entry.record).unwrap_or_default();
        if let Some(offset) = offset.filter(|_| earlier.value.is_some() && record.value.is_none()) {
            self.answers.insert(record.key(), offset).map_err(|error| self.unusable(error))?;
        }

        // The usage in a record includes that of the records before it that have no outcome.
        let counted =
            if earlier.outcome.is_none() { earlier.cost().by_model } else { ByModel::new() };
        for (model, usage) in record.cost().by_model {
            // Earlier versions name the model only beside an answer.
            let counted = match record.is_known_by_line() {
                true => counted.values().copied().sum(),
                false => counted.get(&model).copied().unwrap_or_default(),
            };
            cost::add(&mut self.usage, &model, usage.saturating_sub(counted));
        }

        if let Some(waiting) = earlier.in_batch.and_then(|it| self.waiting.get_mut(&it.tag)) {
            waiting.count -= 1;
        }
        if let Some(request) = &record.in_batch {
            let first = Waiting { count: 0, from: self.length };
            self.waiting.entry(request.tag.clone()).or_insert(first).count += 1;
        }
        Ok(())
    }

    /// The open batch with this `tag`.
    pub(super) fn batch(&self, tag: &str) -> &OpenBatch {
        self.batches.iter().find(|batch| batch.plan.tag == tag).expect("it is open")
    }

    /// The open batch in which the input of `record` waits for its result.
    pub(super) fn batch_of(&mut self, record: &Record) -> Option<&mut OpenBatch> {
        let request = record.in_batch.as_ref()?;
        self.batches.iter_mut().find(|batch| batch.plan.tag == request.tag)
    }

    /// The offset from which to look for the inputs that still wait for this batch, if any does.
    pub(super) fn waiting_from(&self, tag: &str) -> Option<u64> {
        self.waiting.get(tag).filter(|waiting| waiting.count > 0).map(|waiting| waiting.from)
    }

    /// How many requests are in open batches.
    pub(super) fn queued(&self) -> u64 {
        self.batches.iter().map(|batch| batch.plan.len()).sum()
    }

    /// The last record of the input with this `key`.
    pub(super) fn last_of(&mut self, key: &Key) -> Result<Option<Entry>, Error> {
        let offset = self.by_key.get(key).map_err(|error| self.unusable(error))?;
        self.entry_at(offset)
    }

    /// The last answer for the input with this `key`, if its last record has none.
    pub(super) fn earlier_answer(&mut self, key: &Key) -> Result<Option<Entry>, Error> {
        let offset = self.answers.get(key).map_err(|error| self.unusable(error))?;
        self.entry_at(offset)
    }

    /// The last record that an earlier version has written for this `line`.
    pub(super) fn last_of_line(&mut self, line: u64) -> Result<Option<Entry>, Error> {
        let offset = self.by_line.get(line).map_err(|error| self.unusable(error))?;
        self.entry_at(offset)
    }

    /// The first record at or after `offset`.
    pub(super) fn entry_at(&self, offset: Option<u64>) -> Result<Option<Entry>, Error> {
        let Some(mut offset) = offset else { return Ok(None) };
        loop {
            let text = line_at(&self.file, offset).map_err(|error| self.unusable(error))?;
            let end = offset + text.len() as u64;
            match Record::parse(&text) {
                Ok(record) => return Ok(Some(Entry { offset, end, record })),
                Err(_) if offset >= self.length => return Ok(None),
                Err(_) if !text.is_empty() && text.trim_ascii().is_empty() => offset = end,
                Err(_) => {
                    let problem = "was changed during the run";
                    return Err(self.fault(problem, "leave it alone while a job runs"));
                }
            }
        }
    }

    pub(super) fn append(&mut self, record: Record) -> Result<(), Error> {
        if let Some(mut unwritten) = self.unwritten.take() {
            let copied = unwritten.rewind().and_then(|()| io::copy(&mut unwritten, &mut self.file));
            self.grow(copied)?;
        }
        let line = record.to_line();
        self.note(record)?;
        self.write(&line)
    }

    /// Takes a step of the migration into account now, and writes it before the next other record.
    pub(super) fn append_later(&mut self, record: Record) -> Result<(), Error> {
        let new = || SpooledTempFile::new_in(1 << 19, folder(&self.path));
        let written = self.unwritten.get_or_insert_with(new).write_all(record.to_line().as_bytes());
        written.map_err(|error| self.unusable(error))?;
        self.note(record)
    }

    /// Appends a batch's step and syncs the file. A batch costs too much to lose in a power cut.
    pub(super) fn append_step(&mut self, step: BatchStep) -> Result<(), Error> {
        self.sync()?;
        self.append(Record { batch: Some(step), ..Record::new() })?;
        self.sync()
    }

    /// Appends `text` with no buffer, so that a killed process loses no outcome that it has
    /// reported.
    fn write(&mut self, text: &str) -> Result<(), Error> {
        let written = self.file.write_all(text.as_bytes());
        self.grow(written.map(|()| text.len() as u64))
    }

    fn grow(&mut self, written: io::Result<u64>) -> Result<(), Error> {
        self.length += written.map_err(|error| {
            // The partial line is removed, as it would spoil the next one too.
            _ = self.file.set_len(self.length);
            self.unusable(error)
        })?;
        Ok(())
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(|error| self.unusable(error))
    }

    pub(super) fn folder(&self) -> &Path {
        folder(&self.path)
    }

    pub(super) fn unusable(&self, error: io::Error) -> Error {
        unusable(&self.path, error)
    }

    pub(super) fn fault(&self, problem: &str, next_step: &'static str) -> Error {
        fault(&self.path, problem, next_step)
    }
}

/// Whether a last line is a record whose writing was interrupted, and so is safe to remove. Any
/// other text may belong to a file that was named by mistake. A power cut can leave zeros in place
/// of the last bytes.
fn is_torn(line: &[u8]) -> bool {
    let written = line.split(|byte| *byte == 0).next().unwrap_or_default();
    let first = serde_json::Deserializer::from_slice(written).into_iter::<IgnoredAny>().next();
    let has_a_whole_record = matches!(first, Some(Ok(_)));
    let starts_as = |start: &[u8]| written.starts_with(start) || start.starts_with(written);
    !has_a_whole_record && (starts_as(br#"{"version":"#) || starts_as(br#"{"line":"#))
}

pub(super) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unusable(path: &Path, error: io::Error) -> Error {
    let problem = format!("cannot be read or written ({error})");
    fault(path, &problem, "check its folder and the disk").with_source(error)
}

fn fault(path: &Path, problem: &str, next_step: &'static str) -> Error {
    let name = path.file_name().unwrap_or(path.as_os_str());
    Error::new(ErrorKind::Journal, format!("the journal {} {problem}", name.display()), next_step)
}

pub(super) fn no_room(error: io::Error) -> Error {
    let problem = format!("a temporary file cannot be kept beside the journal ({error})");
    Error::new(ErrorKind::Journal, problem, "check its folder and the disk").with_source(error)
}
