//! A real S3 server on loopback, with one bucket.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::process::Process;
use super::{ReservedPort, eventually, get};

pub struct Minio {
    pub process: Process,
    pub address: String,
    folder: TempDir,
    /// Given port 0, MinIO picks a port and binds it later, with `SO_REUSEPORT`. Two that start
    /// together can then share one, and each gets half of the other's requests.
    _port: ReservedPort,
}

impl Minio {
    pub const BUCKET: &str = "instances";
    pub const KEY: &str = "testkey";
    pub const SECRET: &str = "testsecret";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir_all(folder.path().join("data").join(Self::BUCKET)).unwrap();
        let port = ReservedPort::new();
        let address = port.address();
        Self {
            process: launch(&folder, &address),
            address,
            folder,
            _port: port,
        }
    }

    /// Starts it again after a kill, with the same address and data.
    pub fn revive(&mut self) {
        self.process = launch(&self.folder, &self.address);
    }

    pub fn bucket_folder(&self) -> PathBuf {
        self.folder.path().join("data").join(Self::BUCKET)
    }
}

fn launch(folder: &TempDir, address: &str) -> Process {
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
    let url = format!("http://{address}");
    process.wait_for_log(&format!("API: {url}"));
    eventually("MinIO is ready", || {
        get("/minio/health/cluster").send(&url).status == 200
    });
    process
}
