"""From events to scores: measuring a delivery, the score fold, replay and admission."""
