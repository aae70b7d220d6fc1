mod properties;
mod verdicts;
mod world;
