//! A real S3 server on loopback, with one bucket.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::process::Process;
use super::{eventually, get};

pub struct Minio {
    pub process: Process,
    pub address: String,
    folder: TempDir,
}

impl Minio {
    pub const BUCKET: &str = "instances";
    pub const KEY: &str = "testkey";
    pub const SECRET: &str = "testsecret";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir_all(folder.path().join("data").join(Self::BUCKET)).unwrap();
        let (process, address) = launch(&folder, "127.0.0.1:0");
        Self {
            process,
            address,
            folder,
        }
    }

    /// Starts it again after a kill, with the same address and data.
    pub fn revive(&mut self) {
        (self.process, _) = launch(&self.folder, &self.address);
    }

    pub fn bucket_folder(&self) -> PathBuf {
        self.folder.path().join("data").join(Self::BUCKET)
    }
}

fn launch(folder: &TempDir, address: &str) -> (Process, String) {
    let mut process = Process::spawn(
        Command::new("minio")
            .args([
                "server",
                "--address",
                address,
                "--certs-dir",
                "certs",
                "data",
            ])
            .current_dir(folder)
            .envs([
                ("MINIO_ROOT_USER", Minio::KEY),
                ("MINIO_ROOT_PASSWORD", Minio::SECRET),
            ])
            .envs(
                ["MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"]
                    .map(|name| (name, "off")),
            ),
    );
    let address = format!("127.0.0.1:{}", process.port_after("API: http://"));
    let url = format!("http://{address}");
    eventually("MinIO is ready", || {
        get("/minio/health/cluster").send(&url).status == 200
    });
    (process, address)
}
