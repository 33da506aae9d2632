-- Each organisation's Merkle log. `data` is the leaf as it was hashed. `stream` and `seq` say
-- which head it seals, and are null for a key. `hashes` holds the hash of each perfect subtree
-- that ends with this leaf, smallest first, so that a proof reads a few rows.
CREATE TABLE ledger_leaf (
    org text COLLATE "C" NOT NULL,
    index bigint NOT NULL,
    stream text COLLATE "C",
    seq integer,
    data bytea NOT NULL,
    hashes bytea NOT NULL,
    PRIMARY KEY (org, index)
);
CREATE INDEX ledger_leaf_stream ON ledger_leaf (stream, org, index);

CREATE TABLE ledger_checkpoint (
    org text COLLATE "C" NOT NULL,
    size bigint NOT NULL,
    note text NOT NULL,
    PRIMARY KEY (org, size)
);

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_leaf
    FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_checkpoint
    FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse();
