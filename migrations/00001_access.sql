-- +goose Up

-- A person, with what the identity provider last said of them. Teams are not stored: they follow from portal.yaml.
CREATE TABLE users (
    id               uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    issuer           text NOT NULL,
    subject          text NOT NULL,
    name             text NOT NULL,
    email            text NOT NULL,
    email_verified   boolean NOT NULL,
    groups           text[] NOT NULL,
    groups_source    text NOT NULL,
    confirmed_at     timestamptz NOT NULL,
    -- The provider refused the refresh token. The next sign-in clears this.
    withdrawn        boolean NOT NULL DEFAULT false,
    -- Sealed with a key that is not in the database.
    refresh_token    bytea,
    -- One replica at a time may use the refresh token, because many providers accept each only once.
    refreshing_until timestamptz,
    blocked          boolean NOT NULL DEFAULT false,
    signed_in_at     timestamptz NOT NULL DEFAULT now(),
    UNIQUE (issuer, subject)
);

-- Sessions and API tokens. Only the SHA-256 of a secret is kept.
CREATE TABLE credentials (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    hash         bytea NOT NULL UNIQUE,
    user_id      uuid NOT NULL REFERENCES users,
    session      boolean NOT NULL,
    name         text NOT NULL,
    team         text NOT NULL,
    read_only    boolean NOT NULL,
    -- The personal token that created this team token, and takes it along when it is revoked.
    parent_id    uuid REFERENCES credentials,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    last_used_at timestamptz,
    revoked_at   timestamptz
);
CREATE INDEX credentials_user ON credentials (user_id);
CREATE INDEX credentials_parent ON credentials (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX credentials_sessions ON credentials (expires_at) WHERE session;

-- The one-time codes of `portal login`.
CREATE TABLE login_codes (
    hash       bytea PRIMARY KEY,
    user_id    uuid NOT NULL REFERENCES users,
    challenge  text NOT NULL,
    device     text NOT NULL,
    expires_at timestamptz NOT NULL
);
