use ::chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

use super::{local_date_time, local_time, parsed};
use crate::rule::Rules;

parsed!(DateTime<Utc>, "DateTime", rules(&Rules::NONE.format("date-time")));
parsed!(DateTime<FixedOffset>, "DateTime", rules(&Rules::NONE.format("date-time")));
parsed!(NaiveDate, "NaiveDate", rules(&Rules::NONE.format("date")));
parsed!(NaiveTime, "NaiveTime", rules(local_time()));
parsed!(NaiveDateTime, "NaiveDateTime", rules(local_date_time()));
