use crate::rule::Rules;

super::parsed!(::uuid::Uuid, "Uuid", rules(&Rules::NONE.format("uuid")));
