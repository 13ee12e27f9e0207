//! A folder or a bucket for servers to use, whose records a test can read and write behind their backs.

use std::process::Command;

use futures_util::{StreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use super::{Minio, Server, binary, install_tls_provider, solverd};

pub struct Store {
    variables: Vec<(&'static str, String)>,
    records: Box<dyn ObjectStore>,
    runtime: Runtime,
}

/// The path and the record of the Autotune instance with these ascending frequencies, made from the documented formats.
pub fn autotune_record(frequencies: &[i64]) -> (String, Vec<u8>) {
    let values = binary(frequencies);
    let hash = blake3::hash(&[b"autotune\0", &values[..]].concat()).to_hex();
    (
        format!("/v1/autotune/instances/{}", &hash[..32]),
        [b"SOLVERD1", &values[..]].concat(),
    )
}

impl Store {
    /// Where a bucket has its records.
    pub const PREFIX: &str = "some/prefix";

    pub fn folder(folder: &TempDir) -> Self {
        let variables = vec![("SOLVERD_STORE", folder.path().display().to_string())];
        Self::new(variables, LocalFileSystem::new_with_prefix(folder).unwrap())
    }

    pub fn bucket(minio: &Minio) -> Self {
        Self::bucket_at(&minio.address)
    }

    pub fn bucket_at(address: &str) -> Self {
        install_tls_provider();
        let variables = vec![
            (
                "SOLVERD_STORE",
                format!("s3://{}/{}", Minio::BUCKET, Self::PREFIX),
            ),
            ("AWS_ENDPOINT_URL", format!("http://{address}")),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", Minio::KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", Minio::SECRET.into()),
        ];
        let bucket =
            variables[1..]
                .iter()
                .fold(AmazonS3Builder::new(), |builder, (name, value)| {
                    builder.with_config(name.to_lowercase().parse().unwrap(), value)
                });
        Self::new(
            variables,
            PrefixStore::new(
                bucket.with_bucket_name(Minio::BUCKET).build().unwrap(),
                Self::PREFIX,
            ),
        )
    }

    fn new(variables: Vec<(&'static str, String)>, records: impl ObjectStore) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        Self {
            variables,
            records: Box::new(records),
            runtime,
        }
    }

    pub fn solverd(&self) -> Command {
        let mut command = solverd();
        command.envs(self.variables.clone());
        command
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::run(self.solverd().args(flags))
    }

    /// The record of the instance that is served at `path`.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        match self
            .runtime
            .block_on(async { self.records.get(&key(path)).await?.bytes().await })
        {
            Err(object_store::Error::NotFound { .. }) => None,
            record => Some(record.unwrap().into()),
        }
    }

    pub fn write(&self, records: impl IntoIterator<Item = (String, Vec<u8>)>) {
        self.runtime
            .block_on(
                stream::iter(records).for_each_concurrent(8, |(path, record)| async move {
                    self.records.put(&key(&path), record.into()).await.unwrap();
                }),
            );
    }

    /// Writes `count` instances, and returns their ids in order.
    pub fn fill(&self, count: i64) -> Vec<String> {
        let mut records = Vec::from_iter((0..count).map(|frequency| autotune_record(&[frequency])));
        records.sort();
        let ids = records
            .iter()
            .map(|(path, _)| key(path).filename().unwrap().to_owned())
            .collect();
        self.write(records);
        ids
    }
}

fn key(path: &str) -> Path {
    path.replace("/instances", "").into()
}
