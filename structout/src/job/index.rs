//! A map that is kept on disk, so that memory does not grow with the job.

use std::fs::File;
use std::hash::{BuildHasher, Hash, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

/// A key is known by a hash of this many bytes, which is too long for two to share one.
const DIGEST: usize = 16;
const ENTRY: usize = DIGEST + size_of::<u64>();
const BUCKET: usize = 64 * ENTRY;
/// A smaller table stays in memory.
const MOST_IN_MEMORY: usize = 1 << 19;

type Digest = [u8; DIGEST];

/// A hash table from any key to a number. It has `2^bits` buckets, and doubles when one is full.
pub(super) struct Index {
    file: SpooledTempFile,
    folder: PathBuf,
    bits: u32,
    hashers: [RandomState; 2],
}

/// Where a key's entry is or would go.
struct Place {
    digest: Digest,
    /// This is `None` if the bucket is full.
    offset: Option<u64>,
    value: Option<u64>,
}

impl Index {
    /// An empty table, which goes to a temporary file in `folder` once it is large.
    pub(super) fn new(folder: &Path) -> Self {
        let mut file = SpooledTempFile::new_in(MOST_IN_MEMORY, folder);
        file.write_all(&[0; BUCKET]).expect("it is in memory");
        Self { file, folder: folder.to_owned(), bits: 0, hashers: Default::default() }
    }

    pub(super) fn get(&mut self, key: impl Hash) -> io::Result<Option<u64>> {
        Ok(self.find(&key)?.value)
    }

    /// Sets the key's value, and returns the one that it had.
    pub(super) fn insert(&mut self, key: impl Hash, value: u64) -> io::Result<Option<u64>> {
        self.update(key, |_| value)
    }

    /// Sets the key's value from the one that it has, and returns that one.
    pub(super) fn update(
        &mut self,
        key: impl Hash,
        change: impl FnOnce(Option<u64>) -> u64,
    ) -> io::Result<Option<u64>> {
        loop {
            let Place { digest, offset, value } = self.find(&key)?;
            let Some(offset) = offset else {
                self.double()?;
                continue;
            };
            let mut entry = [0; ENTRY];
            entry[..DIGEST].copy_from_slice(&digest);
            entry[DIGEST..].copy_from_slice(&change(value).to_le_bytes());
            self.file.seek(SeekFrom::Start(offset))?;
            self.file.write_all(&entry)?;
            return Ok(value);
        }
    }

    fn find(&mut self, key: &impl Hash) -> io::Result<Place> {
        let [high, low] = self.hashers.each_ref().map(|hasher| hasher.hash_one(key));
        // An entry of zeros is empty, so no digest is zero.
        let digest = (u128::from(high) << 64 | u128::from(low | 1)).to_be_bytes();
        let start = bucket_of(&digest, self.bits) * BUCKET as u64;
        let mut bucket = [0; BUCKET];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut bucket)?;
        for (entry, offset) in bucket.chunks_exact(ENTRY).zip((start..).step_by(ENTRY)) {
            let (own, value) = entry.split_at(DIGEST);
            if own == digest || own == [0; DIGEST] {
                let value = value.try_into().ok().map(u64::from_le_bytes).filter(|_| own == digest);
                return Ok(Place { digest, offset: Some(offset), value });
            }
        }
        Ok(Place { digest, offset: None, value: None })
    }

    /// Splits each bucket in two, by one more bit of its digests.
    fn double(&mut self) -> io::Result<()> {
        let mut doubled = SpooledTempFile::new_in(MOST_IN_MEMORY, &self.folder);
        let mut bucket = [0; BUCKET];
        self.file.rewind()?;
        for _ in 0..1u64 << self.bits {
            self.file.read_exact(&mut bucket)?;
            let mut halves = [0; 2 * BUCKET];
            let mut ends = [0, BUCKET];
            for entry in bucket.chunks_exact(ENTRY).filter(|entry| entry[..DIGEST] != [0; DIGEST]) {
                let end = &mut ends[(bucket_of(entry, self.bits + 1) % 2) as usize];
                halves[*end..][..ENTRY].copy_from_slice(entry);
                *end += ENTRY;
            }
            doubled.write_all(&halves)?;
        }
        self.file = doubled;
        self.bits += 1;
        Ok(())
    }
}

/// The first `bits` bits of the digest that `entry` starts with.
fn bucket_of(entry: &[u8], bits: u32) -> u64 {
    let high = u64::from_be_bytes(*entry.first_chunk().expect("it has a digest"));
    high.checked_shr(u64::BITS - bits).unwrap_or(0)
}

/// The line of `file` that starts at `offset`, with its line ending.
pub(super) fn line_at(mut file: &File, offset: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    BufReader::with_capacity(1024, file).read_until(b'\n', &mut line)?;
    Ok(line)
}
