-- A migration that has been released is never edited: add the next one.
-- Columns named sealed_… are encrypted with the hub's key.

-- +goose Up

-- One row, which only the right key opens.
CREATE TABLE key_check (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    sealed_check bytea NOT NULL
);

-- A machine outlives its tokens, so a new token of the same name carries on.
CREATE TABLE machines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org text NOT NULL,
    name text NOT NULL,
    -- The last record of its log that the hub has. The time is in nanoseconds.
    cursor_seq bigint NOT NULL DEFAULT 0,
    cursor_time bigint NOT NULL DEFAULT 0,
    heard_at timestamptz,
    went_back_at timestamptz,
    UNIQUE (org, name)
) WITH (fillfactor = 50);

-- Revoking a token deletes its row.
CREATE TABLE tokens (
    id text PRIMARY KEY,
    sha256 text NOT NULL UNIQUE,
    role text NOT NULL,
    org text NOT NULL,
    name text NOT NULL,
    machine bigint UNIQUE REFERENCES machines,
    created_at timestamptz NOT NULL
);

-- Each request as its machine last reported it.
CREATE TABLE requests (
    id text COLLATE "C" PRIMARY KEY,
    machine bigint NOT NULL REFERENCES machines,
    org text NOT NULL,
    agent bytea NOT NULL,
    run bytea NOT NULL,
    linked_run bytea NOT NULL,
    status text NOT NULL,
    updated_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    reported_at timestamptz NOT NULL DEFAULT now(),
    sealed_review bytea NOT NULL,
    sealed_diffs bytea CHECK (sealed_diffs IS NULL OR status = 'pending'),
    -- Why the machine did not carry out the last order.
    sealed_failure bytea
);
CREATE INDEX requests_pending ON requests (org, updated_at) WHERE status = 'pending';
CREATE INDEX requests_by_change ON requests (org, updated_at);
CREATE INDEX requests_by_machine ON requests (machine, updated_at);

CREATE TABLE undo_tokens (
    token text COLLATE "C" PRIMARY KEY,
    request text COLLATE "C" NOT NULL REFERENCES requests ON DELETE CASCADE
);
CREATE INDEX undo_tokens_by_request ON undo_tokens (request);

-- An order is open until it has a result.
CREATE TABLE orders (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    machine bigint NOT NULL REFERENCES machines,
    request text COLLATE "C" NOT NULL REFERENCES requests ON DELETE CASCADE,
    action text NOT NULL,
    dry_run boolean NOT NULL,
    actor bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    taken boolean NOT NULL DEFAULT false,
    done_at timestamptz,
    sealed_order bytea NOT NULL,
    sealed_result bytea
);
CREATE INDEX orders_open ON orders (machine, number) WHERE done_at IS NULL;
CREATE INDEX orders_by_request ON orders (request);
-- A request has at most one open decision, and one open undo.
CREATE UNIQUE INDEX orders_one_open ON orders (request, (action = 'undo')) WHERE done_at IS NULL AND NOT dry_run;

-- The fleet's audit log. A record that the hub wrote itself has no machine_seq.
CREATE TABLE events (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    machine bigint NOT NULL REFERENCES machines,
    org text NOT NULL,
    machine_seq bigint,
    machine_time bigint,
    reported_at timestamptz NOT NULL DEFAULT now(),
    sealed_entry bytea NOT NULL,
    UNIQUE (machine, machine_seq, machine_time)
);
CREATE INDEX events_by_org ON events (org, seq);

-- How far each chat and webhook has got.
CREATE TABLE channels (
    name text PRIMARY KEY,
    sealed_state bytea NOT NULL
);

-- Browsers that are signed in. The id and the browser are hashes.
CREATE TABLE sessions (
    id text PRIMARY KEY,
    browser text NOT NULL,
    expires_at timestamptz NOT NULL,
    sealed_session bytea NOT NULL
);
CREATE INDEX sessions_by_browser ON sessions (browser);
