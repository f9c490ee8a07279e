"""One trial of each scenario. A trial returns its metrics, with None for any that do not rest on it."""

from statistics import fmean

from .fight import Fight

READY_BY_DAYS = (1, 7, 30, 90, 365)
NOT_FOR_GROUPS = ("downtime_mean", "boxes_left")
CAMPAIGN = {"days": 365, "days_between_games": 7, "fights_per_game": 1, "stable": 1}


def aftermath(game, figure):
    """Read a figure as the blows stop, see him through his recovery, and read him again."""
    metrics = {f"state.{state}": figure.state == state for state in figure.STATES}
    metrics |= {"hurt": figure.hurt, "down": figure.down}
    recovery = figure.recover()
    metrics |= {"dead": recovery.dead, "maimed": recovery.maimed, "unhealed": recovery.unhealed}
    metrics |= {f"ready_by.{day}": recovery.days < day + 0.5 for day in READY_BY_DAYS if day <= game.horizon_days}
    metrics["downtime_mean"] = min(recovery.days, game.horizon_days) if metrics["hurt"] and not recovery.dead else None
    return metrics | figure.readings_at_horizon()


def prefixed(prefix, metrics):
    return {f"{prefix}.{name}": value for name, value in metrics.items()}


def injury(game, study):
    target = game.roll_up(study.get("target", {}))
    metrics = target.suffer_injury_case(study)
    return metrics | aftermath(game, target)


def duel(game, study):
    a, b = game.roll_up(study.get("a", {})), game.roll_up(study.get("b", {}))
    fight = Fight(game, [a], [b])
    metrics = fight.play()
    if metrics["draw"] or len(fight.first_hurt) != 1:
        metrics["first_blood_wins"] = None
    else:
        metrics["first_blood_wins"] = metrics["a.win"] if fight.first_hurt == [b] else metrics["b.win"]
    return metrics | prefixed("a", aftermath(game, a)) | prefixed("b", aftermath(game, b))


def battle(game, study):
    a, b = muster(game, study["a"]), muster(game, study["b"])
    metrics = Fight(game, in_line(a), in_line(b), **study.get("battle", {})).play()
    return metrics | prefixed("a", side_aftermath(game, a)) | prefixed("b", side_aftermath(game, b))


def muster(game, side):
    return {name: [game.roll_up(sheet) for _ in range(sheet.get("count", 1))] for name, sheet in side.items()}


def in_line(groups):
    return [figure for group in groups.values() for figure in group]


def side_aftermath(game, groups):
    metrics = {"any_dead": False}
    for name, group in groups.items():
        each = [aftermath(game, figure) for figure in group]
        shares = {metric: fmean(one[metric] for one in each) for metric in each[0] if metric not in NOT_FOR_GROUPS}
        metrics |= prefixed(name, shares)
        if shares["dead"]:
            metrics["any_dead"] = True
    return metrics


def campaign(game, study):
    plan = CAMPAIGN | study.get("campaign", {})
    character_sheet, foe_sheet = study.get("a", {}), study.get("b", {})
    stable = [game.roll_up(character_sheet) for _ in range(plan["stable"])]
    well_on = [0] * len(stable)
    first = stable[0]
    game_days = range(0, plan["days"], plan["days_between_games"])
    missed = deaths = maimings = wins = 0
    for day in game_days:
        well = [place for place in range(len(stable)) if well_on[place] <= day]
        if not well:
            missed += 1
            continue
        place = well[0]
        wins += play_a_game(game, stable[place], foe_sheet, plan["fights_per_game"])
        recovery = stable[place].recover()
        if recovery.dead:
            deaths += 1
            stable[place] = game.roll_up(character_sheet)
        else:
            maimings += recovery.maimed
            well_on[place] = day + recovery.days - 0.5 + 1e-9  # ready once under half a day is left
    return {
        "games_missed": missed / len(game_days),
        "deaths": deaths,
        "maimings": maimings,
        "fights_won": wins,
        "first_survives": stable[0] is first,
    }


def play_a_game(game, character, foe_sheet, fights):
    """Bring a character who is well to the table, and count the fights that he wins."""
    character.make_whole()
    wins = 0
    for _ in range(fights):
        if not character.down:
            wins += Fight(game, [character], [game.roll_up(foe_sheet)]).play()["a.win"]
    return wins


SCENARIOS = {"injury": injury, "duel": duel, "battle": battle, "campaign": campaign}
