use std::error::Error;

use structout::Request;
use structout::tools::ToolError;

fn look_up() -> Result<u8, Box<dyn Error>> {
    Ok(1)
}

fn handle() -> Result<u8, ToolError> {
    Ok(look_up()?)
}

fn main() {
    Request::text("model").check(|_| {
        look_up()?;
        Ok(())
    });
}
