"""Write feedback.csv: a year of made-up comments on a shop's deliveries.

Each comment joins two sentences of one theme, and no pair comes twice. The themes are equally
likely, except that late deliveries are four times as likely as any other from October.
"""

import csv
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from random import Random

COMMENTS = 400
SURGE_FROM, SURGE = date(2025, 10, 1), 4

# For each theme: the stars that it may get, its first sentences and its second ones.
THEMES = {
    "late": (
        [1, 1, 2, 2, 3],
        """The delivery was two hours late.
        My order turned up a day after it was due.
        I waited in all morning and the van never came.
        Late delivery again.
        The driver missed the slot that I had booked.
        You promised Tuesday and it arrived on Friday.
        Still waiting for my delivery.
        The van was late for the third week running.
        My delivery slot was moved twice.
        The shopping came close to midnight.
        A very late delivery this week.
        The delivery was delayed until the evening.""",
        """Nobody rang to warn me of the delay.
        The tracking said ten minutes for hours.
        I took time off work to wait for it.
        Why offer a time slot at all?
        It came too late for dinner.
        The driver said he was running late all day.
        I can't wait at home for ever.
        Please keep to the delivery time.
        It used to arrive on time.
        A text about the delay would have helped.
        We had given up waiting.
        I had paid extra for an early slot.""",
    ),
    "damaged": (
        [1, 2, 2, 3],
        """Half of the eggs were broken.
        The box was crushed at one corner.
        A jar had smashed inside the bag.
        The milk leaked over everything.
        Two tins were badly dented.
        The bread was squashed under the potatoes.
        A bottle of oil was cracked.
        The packaging was torn open.
        Broken glass at the bottom of the box.
        The yoghurt pots had burst.""",
        """Please pack heavy things at the bottom.
        The box needs more padding.
        It made a terrible mess.
        Poor packing, I think.
        I had to throw the damaged things away.
        The bags are far too thin.
        The whole box was wet and sticky.
        Fragile things should be wrapped.
        That is the second damaged box.
        Whoever packed it was careless.""",
    ),
    "app": (
        [1, 2, 3, 3],
        """The app crashes at the checkout.
        I can't log in since the update.
        The website froze and emptied my basket.
        The password reset link does not work.
        Search in the app finds nothing.
        The app logs me out every few minutes.
        The site shows an error when I sign in.
        Pages take ages to load on my phone.
        The new app is hard to use.
        My saved list has vanished from the app.""",
        """I had to use my laptop instead.
        Reinstalling the app did not help.
        The old version was better.
        Please fix the app.
        All I get is a blank screen.
        I tried another browser too.
        It keeps asking for my password.
        The error message tells me nothing.
        It happens on my tablet as well.
        Did anyone test this update?""",
    ),
    "refund": (
        [1, 1, 2],
        """I was charged twice for one order.
        My refund has not been paid.
        The bill was higher than the price shown.
        You took money for things that I cancelled.
        My voucher was not taken off the total.
        I was overcharged by nine pounds.
        There is a fee on my bill that I never agreed to.
        The refund was for the wrong amount.
        My card was charged after I closed the account.
        The discount is missing from my receipt.""",
        """I want my money back.
        Please refund the difference.
        My bank statement proves it.
        I have asked for a refund three times.
        A credit note is no use to me.
        Nobody can explain the charge.
        I now check every bill.
        I shall ask my bank to reverse the payment.
        Please correct the invoice.
        That is money I can't spare.""",
    ),
    "fresh": (
        [4, 5, 5],
        """Lovely fresh fruit.
        The vegetables were excellent.
        The strawberries were the best we have had.
        Great quality, as always.
        The salad stayed fresh all week.
        Delicious cheese and ripe tomatoes.
        The fish was wonderfully fresh.
        Very good apples and pears.
        Everything tasted great.
        Fresh herbs and crisp greens.""",
        """Better quality than the supermarket.
        The children loved it.
        I have told my friends how good it is.
        Full of flavour.
        Thank you for choosing local produce.
        We shall buy the same next week.
        You can taste how fresh it is.
        It made a delicious dinner.
        Keep up the good work.
        Five a day is easy with produce like this.""",
    ),
}


def sentences(lines: str) -> list[str]:
    return [line.strip() for line in lines.splitlines()]


def main() -> None:
    draw = Random(0)
    unused = {
        theme: list(product(sentences(first), sentences(second)))
        for theme, (_, first, second) in THEMES.items()
    }
    days = sorted(date(2025, 1, 1) + timedelta(draw.randrange(365)) for _ in range(COMMENTS))
    with Path(__file__).with_name("feedback.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["id", "date", "stars", "comment"])
        for number, day in enumerate(days, 1):
            weights = [SURGE if one == "late" and day >= SURGE_FROM else 1 for one in THEMES]
            [theme] = draw.choices(list(THEMES), weights)
            pair = unused[theme].pop(draw.randrange(len(unused[theme])))
            rows.writerow([f"f{number:03}", day, draw.choice(THEMES[theme][0]), " ".join(pair)])


if __name__ == "__main__":
    main()
