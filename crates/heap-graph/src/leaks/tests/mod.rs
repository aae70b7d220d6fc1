mod lost;
mod properties;
mod verdicts;
mod world;
