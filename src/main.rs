mod markdown;

fn main() {}
