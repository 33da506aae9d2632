-- `body` is the exact bytes that were hashed. Every other column repeats or derives from it.
CREATE TABLE ledger_event (
    stream text COLLATE "C" NOT NULL,
    seq integer NOT NULL,
    org text COLLATE "C" NOT NULL,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    body bytea NOT NULL,
    link bytea NOT NULL,
    PRIMARY KEY (stream, seq)
);
CREATE UNIQUE INDEX ledger_event_key ON ledger_event (stream, key) WHERE key IS NOT NULL;
CREATE INDEX ledger_event_first ON ledger_event (org, type, stream) WHERE seq = 1;

CREATE TABLE ledger_blob (
    org text COLLATE "C" NOT NULL,
    digest text COLLATE "C" NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (org, digest)
);

-- One row for each consumer of each milestone, written with the event. Consumers delete what
-- they have done, so a transaction that commits late is still seen.
CREATE TABLE ledger_outbox (
    consumer text COLLATE "C" NOT NULL,
    org text COLLATE "C" NOT NULL,
    stream text COLLATE "C" NOT NULL,
    seq integer NOT NULL,
    PRIMARY KEY (consumer, org, stream, seq)
);

CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: the ledger is immutable', TG_OP, TG_TABLE_NAME;
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_event
    FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_blob
    FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse();

-- lz4 is several times faster than the default, but not every build of Postgres has it.
DO $$ BEGIN
    ALTER TABLE ledger_event ALTER body SET COMPRESSION lz4;
    ALTER TABLE ledger_blob ALTER data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
