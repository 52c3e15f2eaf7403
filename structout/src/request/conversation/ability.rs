/// Something that a protocol allows and a host can lack. See [`Host::without`](crate::api::Host::without).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// The host enforces the output's schema. Without this, the schema goes in the system text.
    Schemas,
    /// The host enforces the output's schema even in a request that has tools.
    SchemasWithTools,
    /// The host enforces the tools' schemas. Arguments are validated either way.
    StrictTools,
    /// The host enforces an `oversized` schema for a Claude after 5.5. Only the Claude API is taken
    /// to do so.
    LargeSchemas,
    /// The host streams responses. Without this, a stream gets its answer in one piece.
    Streams,
    /// The host fetches an attachment's URL. Without this, a URL is an error from `encode`.
    AttachmentUrls,
    /// The host takes cache breakpoints. Without this, they are left out. On Chat and Responses they go
    /// only to models named `gpt-5.6` or later, and Gemini's protocol has none.
    Breakpoints,
    /// The host gives log probabilities. Without this, confidence is the agreement of several readings.
    Probabilities,
    /// A Chat stream can be asked for its usage.
    #[doc(hidden)]
    StreamUsage,
    /// The host can return reasoning in encrypted form, which a later request can repeat even
    /// though the response was not stored.
    #[doc(hidden)]
    EncryptedReasoning,
    /// Gemini can be told to use hosted tools beside ours.
    #[doc(hidden)]
    HostedInvocations,
    /// A call's id need not be nine letters and digits.
    #[doc(hidden)]
    AnyCallIds,
    /// A Chat turn with calls need not have `reasoning_content`.
    #[doc(hidden)]
    CallsWithoutThinking,
    /// Chat takes tools while the model reasons.
    #[doc(hidden)]
    ToolsWhileReasoning,
    /// Gemini takes the schemas' `minItems` and `maxItems`. Without this, they are put in words.
    #[doc(hidden)]
    ListBounds,
    /// The host enforces a schema in a batch as it does in a live call.
    #[doc(hidden)]
    SchemasInBatches,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Abilities(u16);

impl Abilities {
    /// What a host is taken to have unless it says otherwise.
    pub(crate) const USUAL: Self =
        Self(u16::MAX).without(Ability::EncryptedReasoning).without(Ability::LargeSchemas);

    pub(crate) const fn with(self, ability: Ability) -> Self {
        Self(self.0 | 1 << ability as u16)
    }

    pub(crate) const fn without(self, ability: Ability) -> Self {
        Self(self.0 & !(1 << ability as u16))
    }

    /// A set that holds `ability` if `condition` is true, and is empty otherwise.
    pub(crate) fn only_if(condition: bool, ability: Ability) -> Self {
        Self(u16::from(condition) << ability as u16)
    }

    pub(crate) fn union(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub(crate) fn less(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub(crate) fn has(self, ability: Ability) -> bool {
        self.0 & 1 << ability as u16 != 0
    }
}

/// What a server has refused in this conversation, and would refuse again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Refused {
    pub(crate) schema: bool,
    pub(crate) abilities: Abilities,
    /// The server could not read the thinking in earlier turns, so it has been removed from them.
    pub(crate) thinking: bool,
}
