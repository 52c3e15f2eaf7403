//! Finds the record or the result of an input in a large file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// Maps an input's line number to an offset in a file. It is on disk, so that memory does not grow
/// with the job.
pub(super) struct Index {
    file: File,
    /// No line from this number on has an offset.
    end: u64,
}

impl Index {
    pub(super) fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?, end: 0 })
    }

    pub(super) fn get(&mut self, line: u64) -> io::Result<Option<u64>> {
        let mut entry = [0; 8];
        if line < self.end {
            self.file.seek(SeekFrom::Start(8 * line))?;
            self.file.read_exact(&mut entry)?;
        }
        // Offsets are stored plus one, since a part of the file that was never written reads as
        // zero.
        Ok(u64::from_le_bytes(entry).checked_sub(1))
    }

    pub(super) fn set(&mut self, line: u64, offset: u64) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(8 * line))?;
        self.file.write_all(&(offset + 1).to_le_bytes())?;
        self.end = self.end.max(line + 1);
        Ok(())
    }
}

/// The line of `file` that starts at `offset`, with its line ending.
pub(super) fn line_at(mut file: &File, offset: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    BufReader::with_capacity(1024, file).read_until(b'\n', &mut line)?;
    Ok(line)
}
