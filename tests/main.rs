//! The integration tests, as one program: each program compiles the engine's generic code anew.

mod auto;
mod auto_real;
mod bins;
mod bulk;
mod cancelling;
mod clustering;
mod command;
mod common;
mod compute;
mod evaluate;
mod figures;
mod formats;
mod genes;
mod jobs;
mod lessons;
mod level;
mod potency;
mod prepare;
mod project;
mod pytorch;
mod reports;
mod scanpy;
mod slides;
mod spatial;
mod tables;
