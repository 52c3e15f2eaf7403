use ::chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

use super::{LOCAL_DATE_TIME, local_date_time, local_time, parsed};
use crate::rule::Rules;

parsed!(DateTime<Utc>, "DateTime", rules(&Rules::NONE.format("date-time")));
parsed!(DateTime<FixedOffset>, "DateTime", rules(&Rules::NONE.format("date-time")));
parsed!(NaiveDate, "NaiveDate", rules(&Rules::NONE.format("date")));
parsed!(NaiveTime, "NaiveTime", rules(local_time()));
parsed!(NaiveDateTime, "NaiveDateTime", description(LOCAL_DATE_TIME), rules(local_date_time()));
