//! A generated crate, and what Cargo spends on it once its dependencies are built.

use std::fs;
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::process::Command;

const BENCHMARKS: &str = env!("CARGO_MANIFEST_DIR");

const MANIFEST: &str = r#"
[package]
name = "user"
edition = "2024"

[workspace]

[dependencies]
garde = { version = "*", features = ["derive", "regex"] }
schemars = "*"
serde = { version = "*", features = ["derive"] }
serde_json = "*"
structout = { path = "../../../structout" }

[profile.release]
strip = true
"#;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time, of Cargo and all that it runs.
    pub seconds: f64,
    /// Of the largest process.
    pub peak_bytes: f64,
}

pub struct UserCrate {
    root: PathBuf,
}

impl UserCrate {
    /// Builds the dependencies for `cargo_arguments`, so that no measurement includes them.
    pub fn prepared_for(cargo_arguments: &[&str]) -> Self {
        let benchmarks = PathBuf::from(BENCHMARKS);
        let root = benchmarks.join("target/user");
        fs::create_dir_all(root.join("src")).unwrap();
        fs::write(root.join("Cargo.toml"), MANIFEST).unwrap();
        // It pins the versions.
        fs::copy(benchmarks.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        let this = Self { root };
        this.compile(cargo_arguments, "fn main() {}");
        this
    }

    /// Compiles `source` from nothing.
    pub fn compile(&self, cargo_arguments: &[&str], source: &str) -> Cost {
        fs::write(self.root.join("src/main.rs"), source).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(cargo_arguments).arg("--quiet").current_dir(&self.root);
        cost_of(cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", "target"))
    }

    pub fn release_binary_bytes(&self) -> u64 {
        fs::metadata(self.root.join("target/release/user")).unwrap().len()
    }
}

#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
fn cost_of(command: &mut Command) -> Cost {
    let id = command.spawn().unwrap().id().cast_signed();
    let (mut status, mut usage) = (0, MaybeUninit::uninit());
    // SAFETY: Both pointers are valid, and `wait4` has filled `usage` if it returns the child's id.
    let usage = unsafe {
        assert_eq!(libc::wait4(id, &mut status, 0, usage.as_mut_ptr()), id);
        usage.assume_init()
    };
    assert_eq!(status, 0, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let memory_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost {
        seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as f64 * memory_unit,
    }
}
