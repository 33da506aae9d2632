def arrears(db, ref, day):
    charged, paid = db.execute(
        """SELECT TOTAL(pence),
                  TOTAL((SELECT TOTAL(pence) FROM receipts r
                         WHERE r.charge_id = c.id AND r.received_on <= :day))
           FROM charges c WHERE lease_ref = :ref AND due_on < :day""",
        {"ref": ref, "day": day},
    ).fetchone()
    return (charged - paid) / 100


def rent(db, ref, day):
    sql = "SELECT MAX(annual_pence) / 100.0 FROM rents WHERE lease_ref = ? AND effective_on <= ?"
    return db.execute(sql, [ref, day]).fetchone()[0]


def deadline(db, ref, day):
    sql = "SELECT MAX(date(break_on, -notice_months || ' months')) FROM leases WHERE ref = ?"
    return db.execute(sql, [ref]).fetchone()[0]
