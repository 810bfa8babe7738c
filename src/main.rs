mod facts;
mod markdown;

fn main() {}
