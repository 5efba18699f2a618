//! Properties that hold for any input, tested on seeded random inputs. `HOOKIFY_TEST_ROUNDS=100`
//! tests a hundred times as many.
#![allow(clippy::unwrap_used)]

mod cache;
mod fixture;
mod generators;
mod invariants;
mod parsers;
mod regexes;
mod shell;

/// Returns a random number generator for each of `seed_count` seeds, in each round.
fn create_seeded_generators(seed_count: u64) -> impl Iterator<Item = fastrand::Rng> {
    let round_count = std::env::var("HOOKIFY_TEST_ROUNDS").map_or(1, |text| text.parse().unwrap());
    (0..seed_count * round_count).map(fastrand::Rng::with_seed)
}
