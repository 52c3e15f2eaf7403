//! A generated crate, and what Cargo spends on it once its dependencies are built.

use std::fs;
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::process::{Child, Command};

use serde_json::Value;

const BENCHMARKS: &str = env!("CARGO_MANIFEST_DIR");

const MANIFEST: &str = r#"
[package]
name = "user"
edition = "2024"

[workspace]

[dependencies]
schemars = "*"
serde = { version = "*", features = ["derive"] }
serde_json = "*"
structout = { path = "../../../structout" }
"#;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time, of a process and all that it runs.
    pub seconds: f64,
    /// Of the largest process.
    pub peak_bytes: f64,
}

pub struct UserCrate {
    root: PathBuf,
    target: PathBuf,
    cargo_arguments: &'static [&'static str],
}

impl UserCrate {
    pub fn unoptimised() -> Self {
        Self::new("user", MANIFEST, "target/user/target", &["build"])
    }

    /// It has this package's dependencies and target directory, so that they are built already.
    pub fn released() -> Self {
        let manifest = include_str!("../../Cargo.toml")
            .replace(env!("CARGO_PKG_NAME"), "user")
            .replace("../structout", "../../../structout");
        let arguments = &["rustc", "--release", "--", "-Cstrip=symbols"];
        Self::new("user-release", &manifest, "target", arguments)
    }

    fn new(name: &str, manifest: &str, target: &str, cargo_arguments: &'static [&str]) -> Self {
        let benchmarks = PathBuf::from(BENCHMARKS);
        let root = benchmarks.join("target").join(name);
        fs::create_dir_all(root.join("src")).unwrap();
        fs::write(root.join("Cargo.toml"), manifest).unwrap();
        // It pins the versions.
        fs::copy(benchmarks.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        let this = Self { root, target: benchmarks.join(target), cargo_arguments };
        // Builds the dependencies, so that no measurement includes them.
        this.compile("fn main() {}");
        this
    }

    /// Compiles `source` from nothing.
    pub fn compile(&self, source: &str) -> Cost {
        fs::write(self.root.join("src/main.rs"), source).unwrap();
        Cost::of(self.cargo().spawn().unwrap())
    }

    fn cargo(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("--quiet").args(self.cargo_arguments).current_dir(&self.root);
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", &self.target);
        cargo
    }

    /// The arguments that give rustc the crate's dependencies.
    pub fn dependencies(&self) -> Vec<String> {
        let messages = self.cargo().arg("--message-format=json").output().unwrap().stdout;
        let mut arguments =
            vec![format!("-Ldependency={}", self.target.join("debug/deps").display())];
        for message in serde_json::Deserializer::from_slice(&messages).into_iter::<Value>() {
            let message = message.unwrap();
            if let (Some(name), Some(library)) =
                (message["target"]["name"].as_str(), message["filenames"][0].as_str())
                && MANIFEST.contains(&format!("\n{name} = "))
            {
                arguments.push(format!("--extern={name}={library}"));
            }
        }
        arguments
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn release_binary_bytes(&self) -> u64 {
        fs::metadata(self.target.join("release/user")).unwrap().len()
    }
}

impl Cost {
    /// Waits for `child`, which must succeed.
    pub fn of(child: Child) -> Self {
        let id = child.id().cast_signed();
        let (mut status, mut usage) = (0, MaybeUninit::uninit());
        // SAFETY: Both pointers are valid, and `wait4` has filled `usage` if it returns the child's id.
        let usage = unsafe {
            assert_eq!(libc::wait4(id, &mut status, 0, usage.as_mut_ptr()), id);
            usage.assume_init()
        };
        assert_eq!(status, 0, "the program did not compile");
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let memory_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
        Self {
            seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_bytes: usage.ru_maxrss as f64 * memory_unit,
        }
    }
}
