//! The journal's file: locked, read once, and then only appended to.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use http::HeaderMap;
use serde::de::IgnoredAny;

use super::index::{Index, line_at};
use super::record::{BatchStep, Plan, Record};
use crate::{Error, ErrorKind, Usage};

pub(super) struct Journal {
    file: File,
    path: PathBuf,
    index: Index,
    length: u64,
    /// The file's length when this run began.
    pub(super) start: u64,
    /// How many inputs have a record.
    pub(super) inputs: u64,
    pub(super) usage: Usage,
    pub(super) batches: Vec<OpenBatch>,
    /// The provider's id for each batch that the journal has ever recorded.
    pub(super) batch_ids: Vec<String>,
}

pub(super) struct OpenBatch {
    pub(super) plan: Plan,
    pub(super) is_from_version_1: bool,
    /// The provider's id for the batch, or `None` while it is not known whether the batch was
    /// created.
    pub(super) id: Option<String>,
    /// The offset of the batch's plan in the journal. An input with a later record has had its
    /// result.
    pub(super) offset: u64,
    /// The headers of the batch's requests. Polls need them too, as they can choose the account.
    pub(super) headers: HeaderMap,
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
        let mut journal = Self {
            file,
            path: path.to_owned(),
            index: Index::new(folder(path)).map_err(failed)?,
            length: 0,
            start: 0,
            inputs: 0,
            usage: Usage::default(),
            batches: Vec::new(),
            batch_ids: Vec::new(),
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
            match Record::parse(&line) {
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

    /// Updates the index, the usage and the open batches for a record at the offset `self.length`.
    fn note(&mut self, record: Record) -> Result<(), Error> {
        let offset = self.length;
        let is_from_version_1 = record.is_before_version_2();
        match record.batch {
            Some(BatchStep::Planned(plan)) => {
                self.batches.push(OpenBatch {
                    plan,
                    is_from_version_1,
                    id: None,
                    offset,
                    headers: HeaderMap::new(),
                });
            }
            Some(BatchStep::Created { tag, id }) => {
                for batch in self.batches.iter_mut().filter(|batch| batch.plan.tag == tag) {
                    batch.id = Some(id.clone());
                }
                self.batch_ids.push(id);
            }
            Some(BatchStep::Closed { tag }) => self.batches.retain(|batch| batch.plan.tag != tag),
            None => {}
        }
        let Some(line) = record.line else { return Ok(()) };
        let earlier = self.record(line)?;
        self.inputs += u64::from(earlier.is_none());
        // The usage in a record includes that of the rounds before it.
        let counted = earlier.and_then(|(_, earlier)| earlier.rounds.and(earlier.usage));
        self.usage += record.usage.unwrap_or_default().saturating_sub(counted.unwrap_or_default());
        self.index.set(line, offset).map_err(|error| self.unusable(error))
    }

    /// The open batch with this `tag`.
    pub(super) fn batch(&self, tag: &str) -> &OpenBatch {
        self.batches.iter().find(|batch| batch.plan.tag == tag).expect("it is open")
    }

    /// How many requests are in open batches.
    pub(super) fn queued(&self) -> u64 {
        self.batches.iter().map(|batch| batch.plan.len()).sum()
    }

    /// The offset and the content of an input's last record.
    pub(super) fn record(&mut self, line: u64) -> Result<Option<(u64, Record)>, Error> {
        let Some(offset) = self.index.get(line).map_err(|error| self.unusable(error))? else {
            return Ok(None);
        };
        let text = line_at(&self.file, offset).map_err(|error| self.unusable(error))?;
        let changed =
            |_| self.fault("was changed during the run", "leave it alone while a job runs");
        Ok(Some((offset, Record::parse(&text).map_err(changed)?)))
    }

    pub(super) fn append(&mut self, record: Record) -> Result<(), Error> {
        let line = record.to_line();
        self.note(record)?;
        self.write(&line)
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
        if let Err(error) = self.file.write_all(text.as_bytes()) {
            // The partial line is removed, as it would spoil the next one too.
            _ = self.file.set_len(self.length);
            return Err(self.unusable(error));
        }
        self.length += text.len() as u64;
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

fn folder(path: &Path) -> &Path {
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
